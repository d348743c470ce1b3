"""The option models and their metadata."""

from pathlib import Path
from typing import get_args

import pytest

from smtmwe import UserError
from smtmwe.experiment.option_metadata import HelpGroup, PathKind, Requirement
from smtmwe.experiment.options import IdiomaticityOptions, RunOptions, TermExtractionOptions

RUN_METADATA = RunOptions.get_option_metadata()


def contains_path_type(annotation):
    return annotation is Path or any(map(contains_path_type, get_args(annotation)))


@pytest.mark.parametrize("model", [RunOptions, TermExtractionOptions, IdiomaticityOptions])
def test_every_option_has_metadata(model):
    assert list(model.get_option_metadata()) == list(model.model_fields)


def test_run_options_cover_exactly_the_help_groups():
    assert {metadata.group for metadata in RUN_METADATA.values()} == set(HelpGroup)


@pytest.mark.parametrize("group", HelpGroup)
def test_ranks_are_unique_within_a_help_group(group):
    group_metadata = [metadata for metadata in RUN_METADATA.values() if metadata.group is group]
    ranks = [metadata.rank for metadata in group_metadata if metadata.rank is not None]
    assert len(set(ranks)) == len(ranks)


def test_every_option_of_type_path_declares_a_path_kind():
    undeclared_names = [
        name
        for name, field in RunOptions.model_fields.items()
        if contains_path_type(field.annotation)
        and RUN_METADATA[name].path_kind is PathKind.NOT_A_PATH
    ]
    assert undeclared_names == []


def test_every_requirement_is_declared_by_an_option():
    assert {metadata.requires for metadata in RUN_METADATA.values()} == {*Requirement, None}


def test_repeatable_option_accepts_a_single_value():
    assert RunOptions.from_values({"strategy": "best"}).strategy == ["best"]


@pytest.mark.parametrize(
    ("locations", "expected_message"),
    [
        (None, "^--lm-order cannot be 10"),
        ({"lm_order": "a.yaml, line 3: lm-order"}, "^a.yaml, line 3: lm-order cannot be 10"),
    ],
)
def test_constraint_violation_names_the_flag_or_location(locations, expected_message):
    with pytest.raises(UserError, match=expected_message):
        RunOptions.from_values({"lm_order": 10}, locations)
