"""Subwords, batches and term annotations for neural models."""
