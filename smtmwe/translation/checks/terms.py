"""The check that a translation follows a glossary."""

from collections.abc import Iterator
from dataclasses import dataclass

from smtmwe.terms.glossary import Glossary
from smtmwe.terms.term_check import check_terms
from smtmwe.translation.checks.base import Check, CheckContext


@dataclass(frozen=True)
class TermCheck(Check):
    """Each term of the source must have its listed translation, and no forbidden one."""

    id = "term"

    glossary: Glossary
    hard_constraints_only: bool = False
    """Whether a term that is only preferred may be missing."""

    def find_problems(self, context: CheckContext) -> Iterator[str]:
        """Yield one detail for each missing or forbidden term in the translation of `context`."""
        return check_terms(
            self.glossary,
            context.source,
            context.target,
            context.language_pair,
            hard_constraints_only=self.hard_constraints_only,
        )
