"""The check that a translation is negated as its source is, by lists of negation words."""

from collections.abc import Iterator

from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.checks.base import Check, CheckContext, Severity
from smtmwe.translation.polarity.model import PolarityMismatch
from smtmwe.translation.polarity.word_lists import load_negation_word_list


class NegationCheck(Check):
    """A negation must not be lost or added. It is a warning, since word lists cannot prove that."""

    id = "negation"
    severity = Severity.WARNING

    def find_problems(self, context: CheckContext) -> Iterator[str]:
        """Yield one detail if the translation of `context` seems to lose or add a negation."""
        if mismatch := find_listed_mismatch(context.source, context.target, context.language_pair):
            yield mismatch.value


def find_listed_mismatch(
    source: str, target: str, language_pair: LanguagePair
) -> PolarityMismatch | None:
    """Return the mismatch if one of `source` and `target` is negated, and the other cannot be.

    The result is None if a language of `language_pair` has no list of negation words.
    """
    source_list = load_negation_word_list(language_pair.source)
    target_list = load_negation_word_list(language_pair.target)
    if source_list.is_empty or target_list.is_empty:
        return None
    if source_list.has_plain_negator(source) and not target_list.possible.search(target):
        return PolarityMismatch.LOST
    if target_list.has_plain_negator(target) and not source_list.possible.search(source):
        return PolarityMismatch.ADDED
    return None
