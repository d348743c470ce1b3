"""Multiword expressions (MWEs): matching, extraction, identification and retokenization."""
