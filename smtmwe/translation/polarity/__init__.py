"""Polarity: which words negate, and whether a translation is negated as its source is."""
