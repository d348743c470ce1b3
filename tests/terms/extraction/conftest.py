"""Fixtures for the term extraction tests."""

import csv

import pytest


@pytest.fixture(scope="session")
def demo_memory_path(demo_pairs, tmp_path_factory):
    """The demo corpus as an English-Spanish translation memory in CSV format."""
    path = tmp_path_factory.mktemp("memory") / "memory.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("en", "es"), *demo_pairs])
    return path
