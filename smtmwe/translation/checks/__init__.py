"""Checks of a translation against its source: one small class for each kind of issue."""
