"""Word alignment, symmetrization, lexical weights and span projection."""
