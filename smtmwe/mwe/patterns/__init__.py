"""mwetoolkit's pattern language: parsing, compilation and matching."""
