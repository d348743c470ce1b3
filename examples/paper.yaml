# The configuration of Skadiņa (2016), for English to Latvian:
#   smtmwe run --config examples/paper.yaml --data opus:DGT
source: en
target: lv
strategy: all

deduplicate: true       # keep one copy of each sentence pair
dev-size: 2000          # split off at random
test-size: 1000
lowercase: true         # lower-case the text instead of truecasing it

score-lowercase: true   # BLEU on lower-cased Moses tokens
score-tokenize: moses

runs: 3                 # the paper tuned once; three runs estimate the tuning variance
