"""The issues that each check reports."""

import pytest

from smtmwe.formats.messages import Message
from smtmwe.translation.checks.base import Severity
from smtmwe.translation.checks.quality_checks import DEFAULT_CHECKS, check_translation
from smtmwe.translation.checks.terms import TermCheck

from ..stubs import ENGLISH_SPANISH, create_glossary


def list_issues(source, target, **options):
    return list(map(str, check_translation(Message(source), target, ENGLISH_SPANISH, **options)))


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("%s of %d", "%d de %s", "order: %d %s have changed places without numbers"),
        ("Hi {name}", "Hola {nombre}", "placeholder: lost {name}; added {nombre}"),
        ("Done", "Hecho %s", "placeholder: added %s"),
        ("Use --force", "Use --forzar", "code: lost --force"),
        ("<b>a</b> b", "<b></b> a b", "tag: lost <b>…"),
        ("<b><i>a</i> b</b>", "<b><i>a</b> b</i>", "tag: lost <i>…; added </i>"),
        ('a "b"', "a «b", "pair: « has no partner"),
        ("15 days", "50 días", "number: lost 15"),
        ("_Open my_file", "Abrir my_file", "accelerator: 0 of _ in place of one"),
        ("Spanish", "Espa\ufffdol", "character: one could not be written"),
        ("It may not work", "Puede funcionar", "negation: a negation seems lost"),
    ],
)
def test_each_check_reports_its_issue_and_no_other_does(source, target, expected):
    assert list_issues(source, target) == [expected]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("%s of %d", "%2$d de %1$s"),
        ("%b %d, %Y", "%d/%m/%Y"),
        ("<unknown>", "<desconocido>"),
        ('<a title="Open">a</a>', '<a title="Abrir">a</a>'),
        ("1,000.5 kg", "1 000,5 kg"),
        ("1,000 kg", "1000 kg"),
        ("_Open", "Ab_rir"),
        ("It is not valid", "Es inválido"),
    ],
)
def test_valid_free_translation_has_no_issue(source, target):
    assert list_issues(source, target) == []


def test_plural_form_may_omit_but_not_add_a_placeholder():
    assert list_issues("%d of 2 files", "un archivo", can_omit_placeholder=True) == []
    assert list_issues("file", "%d archivo", can_omit_placeholder=True) == ["placeholder: added %d"]


def test_only_the_punctuation_negation_and_length_checks_are_warnings():
    actual = [check.id for check in DEFAULT_CHECKS if check.severity is Severity.WARNING]
    assert actual == ["punctuation", "negation", "length"]


def test_check_ids_are_unique():
    ids = [check.id for check in (*DEFAULT_CHECKS, TermCheck)]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize(
    ("target", "hard_constraints_only", "expected"),
    [
        ("Fi_chero", False, []),
        ("_Archivo", False, ["term: File should be fichero"]),
        ("_Archivo", True, []),
    ],
)
def test_term_check_ignores_accelerators(target, hard_constraints_only, expected):
    check = TermCheck(create_glossary({"file": "fichero"}, "prefer"), hard_constraints_only)
    assert list_issues("_File", target, checks=[check]) == expected
