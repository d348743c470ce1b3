"""Finding the spans that hide quantities from an engine."""

import pytest

from smtmwe.translation.quantities.parsing import find_quantity_spans


@pytest.mark.parametrize(
    ("text", "markup_ranges", "expected"),
    [
        ("from -18 °C to 350°F", [], ["-18 °C", "350°F"]),
        ("pay $1,250.50 by 6:30 pm", [], ["$1,250.50", "6:30 pm"]),
        ("12 feet on 2026-12-31", [], ["12 feet", "2026-12-31"]),
        ("3 million dollars in 12 files", [], ["3 million", "12"]),
        ("XX MB in °F", [(0, 2)], ["MB", "°F"]),
        ("(5) X7", [(0, 1), (2, 3), (4, 6)], ["5"]),
    ],
)
def test_span_has_the_sign_and_the_unit(text, markup_ranges, expected):
    spans = find_quantity_spans(text, "en", markup_ranges)
    assert [text[start:end] for start, end in spans] == expected
