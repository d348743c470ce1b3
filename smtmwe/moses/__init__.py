"""The engine that runs the Moses programs, and the readers and writers of Moses' file formats."""
