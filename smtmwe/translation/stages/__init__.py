"""The stages of the pipeline. Each one updates `MessageState`s or `SentenceState`s in place.

In order: memory_lookup, masking, tokenization, term_constraints, fuzzy_matching, decoding,
projection, detokenization, assembly, checking.
"""
