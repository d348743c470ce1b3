"""Phrase and reordering tables."""
