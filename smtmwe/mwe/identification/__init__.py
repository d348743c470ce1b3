"""MWE identification: marking the mentions of MWEs in running text."""
