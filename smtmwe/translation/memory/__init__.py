"""The translation memory: exact matches, adapted matches, and fragments of fuzzy matches."""
