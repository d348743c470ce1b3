"""Tokenized corpora, vocabularies, language codes, and conversion from and to raw text."""
