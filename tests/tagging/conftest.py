"""Fixtures for the tagging tests."""

import pytest


@pytest.fixture(scope="session")
def format_conllu():
    """Return a function that pads `ID FORM LEMMA UPOS` rows to CoNLL-U. "" ends a sentence."""

    def format_rows(rows):
        lines = ["\t".join(row.split() + ["_"] * 6) if row else "" for row in rows]
        return "".join(f"{line}\n" for line in lines)

    return format_rows
