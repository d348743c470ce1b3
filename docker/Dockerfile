# smtmwe with its embedded engine. Build from the repository root:
#   docker build -f docker/Dockerfile -t smtmwe .
ARG BASE=python:3.14-slim
FROM ${BASE}

COPY setup.cfg pyproject.toml README.md LICENSE /src/
COPY smtmwe /src/smtmwe
COPY tests /src/tests
COPY patterns /src/patterns
COPY moses_configs /src/moses_configs
RUN python3 -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir "/src[demo,languages,serve]" && rm -rf /src

# The caches must be writable under any --user.
RUN useradd --create-home --uid 1000 smtmwe && install -d -m 1777 /work /cache
ENV PATH=/opt/venv/bin:$PATH XDG_CACHE_HOME=/cache MPLCONFIGDIR=/cache/matplotlib
USER smtmwe
WORKDIR /work
ENTRYPOINT ["smtmwe"]
CMD ["run", "--strategy", "dual-table"]
