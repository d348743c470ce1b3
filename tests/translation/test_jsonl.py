"""Translating JSON Lines."""

import json

import pytest

from smtmwe import UserError
from smtmwe.formats.messages import MemoryEntry
from smtmwe.translation.jsonl import translate_jsonl_records

from .stubs import DictionaryEngineStub, create_memory, create_pipeline


@pytest.mark.parametrize(
    ("record", "added_fields"),
    [
        ({"text": "red", "id": 7}, {"translation": "rojo", "origin": "machine"}),
        ({"en": "open"}, {"translation": "abra", "origin": "memory", "match": 100}),
        (
            {"text": "file", "terms": {"file": ["ficha"]}},
            {"translation": "ficha", "origin": "machine", "terms_used": ["ficha"]},
        ),
        (
            {"text": "not red"},
            {
                "translation": "rojo",
                "origin": "machine",
                "faults": ["negation: a negation seems lost"],
            },
        ),
    ],
)
def test_record_gains_only_the_fields_that_apply(record, added_fields):
    pipeline = create_pipeline(
        DictionaryEngineStub({"not red": ["rojo"]}),
        memory=create_memory([MemoryEntry("open", "abra")]),
    )
    (actual,) = translate_jsonl_records(pipeline, [json.dumps(record)], 1, "force")
    assert actual.output_line == json.dumps(record | added_fields)


@pytest.mark.parametrize(
    "line", ["red", "[]", "{}", '{"text": 1}', '{"text": "a", "terms": {"a": [1]}}']
)
def test_invalid_record_is_rejected_with_its_line_number(line):
    with pytest.raises(UserError, match="Line 11: expected"):
        translate_jsonl_records(create_pipeline(), ["", line], 10, "force")
