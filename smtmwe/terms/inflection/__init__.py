"""Inflection of glossary terms and lemma pairs, with suffix rules learned from the corpus."""
