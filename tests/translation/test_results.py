"""Translation results, and their stored form."""

from smtmwe.translation.checks.base import CheckIssue, Severity
from smtmwe.translation.results import (
    Origin,
    TranslatedPhrase,
    TranslationResult,
    to_stored_translations,
)
from smtmwe.translation.types import StoredTranslations

ERROR = CheckIssue("number", Severity.ERROR, "lost 2")
WARNING = CheckIssue("negation", Severity.WARNING, "a negation seems lost")


def test_results_are_stored_as_parallel_lists():
    results = [
        TranslationResult(
            text="el fichero",
            origin=Origin.REPAIRED,
            match_percentage=75,
            model_score=-1.234567,
            terms_used=["fichero"],
            phrases=[TranslatedPhrase("memory", "el"), TranslatedPhrase("glossary", "fichero")],
            issues=[ERROR],
        ),
        TranslationResult(text="Abrir", origin=Origin.MEMORY, match_percentage=100),
        TranslationResult(text="%s", origin=Origin.SOURCE),
    ]
    assert to_stored_translations(results) == StoredTranslations(
        lines=["el fichero", "Abrir", "%s"],
        phrases=[["memory\tel", "glossary\tfichero"], [], []],
        origins=["repaired", "memory", "source"],
        scores=[-1.2346, None, 0],
        issues=[["number: lost 2"], [], []],
        match_percentages=[75, 100, 0],
        terms_used=[["fichero"], [], []],
    )


def test_warning_is_not_an_error():
    actual = [
        TranslationResult(text="", origin=Origin.MACHINE, issues=issues).has_errors
        for issues in ([], [WARNING], [WARNING, ERROR])
    ]
    assert actual == [False, False, True]
