"""Archives, compression, input files and atomic writes."""
