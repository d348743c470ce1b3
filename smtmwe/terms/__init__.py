"""Terminology: termbases, glossary matching, term constraints, inflection and term extraction."""
