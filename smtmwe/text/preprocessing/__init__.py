"""Sentence splitting, tokenization, truecasing and detokenization."""
