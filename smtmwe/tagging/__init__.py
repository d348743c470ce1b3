"""Part-of-speech tagging and lemmatization of tokenized corpora."""
