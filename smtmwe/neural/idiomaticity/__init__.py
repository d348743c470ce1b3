"""Classifying uses of an expression as idiomatic or literal (Boisson et al.)."""
