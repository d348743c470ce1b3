"""The names that the `smtmwe` package exports, and their docstrings."""

import inspect
import pickle

import pytest

import smtmwe


@pytest.mark.parametrize("name", smtmwe.__all__)
def test_public_name_resolves_and_has_a_docstring(name):
    public_object = getattr(smtmwe, name)
    assert public_object.__name__ == name
    assert public_object.__doc__.strip()


def test_dir_lists_every_public_name():
    assert set(smtmwe.__all__) <= set(dir(smtmwe))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("export", "run out system text format"),
        ("load_translator", "run system glossary glossary_mode idiomaticity idioms tagger memory"),
    ],
)
def test_wrapped_function_has_the_documented_parameters(name, expected):
    actual = " ".join(inspect.signature(getattr(smtmwe, name)).parameters)
    assert actual == expected


@pytest.mark.parametrize("name", ["export", "load_translator"])
def test_wrapped_function_can_be_pickled(name):
    function = getattr(smtmwe, name)
    assert pickle.loads(pickle.dumps(function)) is function
