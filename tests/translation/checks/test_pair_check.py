"""`PairCheck`, for delimiters that enclose only a tag."""

import pytest

from smtmwe.formats.messages import Message
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.checks.markup import PairCheck
from smtmwe.translation.checks.quality_checks import check_translation


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("Hier »<br/>« einfügen", []),
        ("Hier „<br/>“ einfügen", []),
        ("Hier (<br/>) einfügen", []),
        ("Hier »<br/> einfügen", ["» has no partner"]),
    ],
)
def test_delimiters_around_a_tag_are_a_pair(translation, expected):
    issues = check_translation(
        Message("Insert <br/> here"), translation, LanguagePair("en", "de"), checks=[PairCheck()]
    )
    actual = [issue.detail for issue in issues]
    assert actual == expected
