"""The run directory: its index, loading its report and systems, additions and export."""
