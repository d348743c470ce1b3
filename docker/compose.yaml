# Run from the repository root:
#   docker compose -f docker/compose.yaml run --rm smtmwe
#   MOSES_ARCHIVE=moses.tar.gz docker compose -f docker/compose.yaml run --rm moses
#   RUN=my-run SMTMWE_SERVE_KEY=... docker compose -f docker/compose.yaml up server
x-common: &common
  user: "${HOST_UID:-1000}:${HOST_GID:-1000}"
  volumes:
    - "${WORK:-..}:/work"
    - cache:/cache

services:
  smtmwe:
    <<: *common
    image: smtmwe
    build:
      context: ..
      dockerfile: docker/Dockerfile
  server:
    <<: *common
    image: smtmwe
    command: ["serve", "${RUN:-my-run}", "--host", "0.0.0.0"]
    environment: [SMTMWE_SERVE_KEY]
    ports: ["127.0.0.1:5000:5000"]
  moses:
    <<: *common
    image: smtmwe-moses
    build:
      context: ..
      dockerfile: docker/Dockerfile.moses
      args:
        MOSES_IMAGE: "${MOSES_IMAGE:-smtmwe}"
        MOSES_ARCHIVE: "${MOSES_ARCHIVE:-.dockerignore}"

volumes:
  cache:
