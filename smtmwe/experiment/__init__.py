"""The options, data, strategies and plan of a run."""
