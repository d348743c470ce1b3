"""Masking of inline codes, markup and accelerators, and their restoration in a translation."""
