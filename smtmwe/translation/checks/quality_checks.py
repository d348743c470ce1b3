"""The default list of checks, and the function that runs a list of them."""

from collections.abc import Sequence

from smtmwe.formats.messages import Message
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.checks.base import Check, CheckContext, CheckIssue
from smtmwe.translation.checks.characters import CharacterCheck
from smtmwe.translation.checks.escapes import QuoteEscapeCheck
from smtmwe.translation.checks.inline_codes import (
    ArgumentOrderCheck,
    FormatStringCheck,
    NewlineCheck,
    PlaceholderCheck,
    VerbatimCodeCheck,
)
from smtmwe.translation.checks.length import LengthCheck
from smtmwe.translation.checks.markup import AcceleratorCheck, PairCheck, TagCheck
from smtmwe.translation.checks.negation import NegationCheck
from smtmwe.translation.checks.numbers import NumberCheck
from smtmwe.translation.checks.punctuation import InvertedMarkCheck
from smtmwe.translation.checks.restructured_text import RestructuredTextCheck

DEFAULT_CHECKS: tuple[Check, ...] = (
    AcceleratorCheck(),
    ArgumentOrderCheck(),
    PlaceholderCheck(),
    FormatStringCheck(),
    NewlineCheck(),
    VerbatimCodeCheck(),
    QuoteEscapeCheck(),
    RestructuredTextCheck(),
    TagCheck(),
    PairCheck(),
    InvertedMarkCheck(),
    NumberCheck(),
    CharacterCheck(),
    NegationCheck(),
    LengthCheck(),
)
"""Every check that needs no glossary, in the order in which issues are reported."""


def check_translation(
    message: Message,
    translation: str,
    language_pair: LanguagePair,
    *,
    can_omit_placeholder: bool = False,
    checks: Sequence[Check] = DEFAULT_CHECKS,
) -> list[CheckIssue]:
    """Return the issues that `checks` find in `translation`, whose source is `message`.

    With `can_omit_placeholder`, it may lack placeholders and numbers, as the plural form for one
    item may.
    """
    context = CheckContext(message, translation, language_pair, can_omit_placeholder)
    return [
        CheckIssue(check.id, check.severity, problem) if isinstance(problem, str) else problem
        for check in checks
        if context.has_markup or not check.needs_markup
        for problem in check.find_problems(context)
    ]
