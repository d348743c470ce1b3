"""Beam search and the translator for networks trained from scratch."""
