"""Readers and writers of Moses' file formats."""
