"""The bilingual MWE dictionary that is learned from a parallel corpus."""
