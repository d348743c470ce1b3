"""Tests of identifying MWEs with a lexicon, directly and through `smtmwe identify predict`."""

import json

import pytest

from smtmwe.mwe.identification.identifier import tokenize_raw_sentence
from smtmwe.mwe.identification.lexicon_identifier import LexiconIdentifier
from smtmwe.storage.files import InputFile

EXPRESSIONS = [
    "kick the bucket",
    "give up",
    "take a walk",
    "spill the beans",
    "make a decision",
    "by and large",
    "call off",
    "look after",
    "piece of cake",
    "pull one's leg",
    "put down",
    "nip something in the bud",
    "lose your touch",
    "cut corners",
    "have a look",
    "be in charge",
]


@pytest.fixture
def text_path(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("Café: they  called it off.\n\n", "utf-8")
    return path


@pytest.fixture
def lexicon_path(tmp_path):
    path = tmp_path / "list.txt"
    path.write_text("call off\n")
    return path


def identify_expressions(line):
    """Return the words of each mention of `EXPRESSIONS` in `line`."""
    sentence, _ = tokenize_raw_sentence(line)
    identifier = LexiconIdentifier([(expression, "") for expression in EXPRESSIONS], "en")
    (mentions,) = identifier([sentence])
    return [
        " ".join(sentence.forms[index] for index in mention.word_indices) for mention in mentions
    ]


def test_inflected_and_separated_idioms_are_identified(shared_directory):
    lines = InputFile.from_path(shared_directory / "cases/idioms.en").read_lines()
    expected = [
        ["kicked the bucket", "gave up", "took a walk"],
        ["spilled the beans", "made a decision", "by and large"],
        ["called off", "look after"],
        ["piece of cake", "pulled leg"],
        ["put down"],
    ]
    assert [identify_expressions(line) for line in lines] == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("The beans were finally spilled.", ["The beans spilled"]),
        ("They nipped the whole of the plan in the bud", ["nipped in the bud"]),
        ("He's losing his touch", ["losing touch"]),
        ("She pulled the table's leg", ["pulled leg"]),
        ("She pulled a leg, and the beans spilled", []),
        ("We give, and up it goes", []),
        ("Stop cutting corners", ["cutting corners"]),
        ("She was in charge, and had a quick look", ["was in charge", "had a look"]),
        ("Call me off the record", []),
    ],
)
def test_slots_and_passives_match_only_with_valid_gaps(line, expected):
    assert identify_expressions(line) == expected


def test_jsonl_output_has_character_spans(invoke_cli, text_path, lexicon_path):
    output = invoke_cli(
        "identify", "predict", text_path, "--lexicon", lexicon_path, "--format", "jsonl"
    )
    sentence_record, empty_line_record = map(json.loads, output.splitlines())
    assert sentence_record["mwes"][0]["spans"] == [[12, 18], [22, 25]]
    assert empty_line_record["mwes"] == []


def test_default_output_is_cupt(invoke_cli, text_path, lexicon_path):
    output = invoke_cli("identify", "predict", text_path, "--lexicon", lexicon_path)
    expected_row = "4\tcalled\t" + "_\t" * 8 + "1:MWE\n"
    assert expected_row in output


def test_prediction_requires_a_model_or_a_lexicon(invoke_cli, text_path):
    assert "Give --model" in invoke_cli("identify", "predict", text_path, status=2)
