"""The classes (term or fixed expression) and literalness scores of learned dictionary entries."""

import smtmwe


def test_dictionary_has_classified_terms_and_fixed_expressions(shared_directory):
    entries = smtmwe.dictionary(
        data=shared_directory / "data/pydocs-en-es", source="en", target="es"
    )
    entries_by_pair = entries.set_index(["source", "target"])
    fixed_expression = ("on the other hand", "por otro lado")
    assert entries_by_pair["class"][fixed_expression] == "fixed"
    assert entries_by_pair["class"]["environment variable", "variable de entorno"] == "term"

    literalness = entries_by_pair.literal
    assert literalness[fixed_expression] < literalness["error message", "mensaje de error"]

    expected_pairs = {
        ("at least", "al menos"),
        ("such as", "como"),
        ("instead of", "en lugar de"),
        ("by hand", "a mano"),
        ("static type", "tipo estático"),
    }
    assert expected_pairs <= set(entries_by_pair.index)
    assert (entries.source + entries.target).str.lower().is_unique


def test_entries_are_filtered_by_class_and_literalness():
    entries = smtmwe.dictionary(mwe_class="term", max_literal=0.9)
    assert set(entries["class"]) == {"term"}
    assert entries.literal.max() <= 0.9
