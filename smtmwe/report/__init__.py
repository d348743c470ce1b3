"""The report of a run or a comparison: its data, tables, plots and HTML page."""
