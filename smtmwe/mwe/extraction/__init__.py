"""Monolingual MWE candidates, collocations and association measures."""
