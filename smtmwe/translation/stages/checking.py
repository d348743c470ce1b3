"""Checks: sets `MessageState.issues`. A translation of any origin gets the same checks."""

from collections.abc import Sequence

from smtmwe.formats.messages import Message
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.checks.base import Check, CheckIssue, Severity
from smtmwe.translation.checks.numbers import NumberCheck
from smtmwe.translation.checks.quality_checks import DEFAULT_CHECKS, check_translation
from smtmwe.translation.state import MessageState

UNTRANSLATED_KIND = "untranslated"


def check_message(state: MessageState, language_pair: LanguagePair) -> None:
    """Set `state.issues` to those of `state.text`, or to an error if the engine failed on it."""
    if state.has_failed:
        detail = "the engine returned no valid translation"
        state.issues = [CheckIssue(UNTRANSLATED_KIND, Severity.ERROR, detail)]
        return
    issues = check_translation(state.request.message, state.text, language_pair)
    if issues and state.terms_used:
        # A term may correctly add or drop a number, as `2FA` does.
        issues = [issue for issue in issues if issue.kind != NumberCheck.id]
    state.issues = issues


def check_stored_translation(
    message: Message, translation: str, language_pair: LanguagePair, term_checks: Sequence[Check]
) -> list[CheckIssue]:
    """Return the issues that the default checks and `term_checks` find in a human `translation`.

    As in `smtmwe check`, a plural form of `message` that is used for few counts may omit the
    count's placeholder, or have it although its singular source does not.
    """
    return check_translation(
        message.select_checked_source(),
        translation,
        language_pair,
        can_omit_placeholder=message.can_omit_count,
        checks=(*DEFAULT_CHECKS, *term_checks),
    )
