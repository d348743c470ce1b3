"""Memory lookup: sets `MessageState.memory_match`, and the `issues` of a match."""

from dataclasses import dataclass

from smtmwe.formats.credits import is_credit_entry
from smtmwe.formats.messages import Message
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.checks.base import CheckIssue
from smtmwe.translation.checks.markup import AcceleratorCheck
from smtmwe.translation.checks.terms import TermCheck
from smtmwe.translation.masking.accelerators import extract_accelerator, insert_accelerator
from smtmwe.translation.memory.exact_match import MemoryMatch, find_memory_matches
from smtmwe.translation.memory.translation_memory import TranslationMemory
from smtmwe.translation.results import Origin
from smtmwe.translation.stages.checking import check_stored_translation
from smtmwe.translation.state import MessageRequest, MessageState
from smtmwe.translation.typography import TypographyConventions


@dataclass(frozen=True)
class MemoryLookup:
    """Finds translations of whole messages in the memory."""

    memory: TranslationMemory
    language_pair: LanguagePair
    typography: TypographyConventions

    def look_up_message(self, state: MessageState) -> None:
        """Set `state.memory_match` to the best match that passes the checks, if there is one."""
        if is_credit_entry(state.request.message.text, state.request.message.context):
            return  # The memory has the translators of other programs.
        matches = find_memory_matches(
            state.request.message,
            additions_index=self.memory.additions_index.exact_index,
            training_index=self.memory.training_index.exact_index,
            source_language=self.language_pair.source,
            target_language=self.language_pair.target,
            should_append_key=self.typography.appends_accelerator_keys,
        )
        for match in matches:
            issues = self._check_match(state.request, match)
            is_approved = match.origin is Origin.MEMORY
            if any(issue.kind == AcceleratorCheck.id for issue in issues):
                match = self._add_missing_accelerator(state.request.message, match)
                issues = self._check_match(state.request, match)
            # Only an approved translation is reused despite a warning.
            if not any(issue.is_error or not is_approved for issue in issues):
                state.memory_match = match
                state.issues = issues
                return

    def _add_missing_accelerator(self, message: Message, match: MemoryMatch) -> MemoryMatch:
        """Return `match` adapted to have the accelerator of `message`, if it has no marker."""
        _, accelerator = extract_accelerator(message.text, self.language_pair.source)
        if not accelerator or accelerator.marker in match.text:
            return match
        should_append_key = self.typography.appends_accelerator_keys
        text = insert_accelerator(match.text, accelerator, should_append_key)
        return MemoryMatch(text, Origin.ADAPTED)

    def _check_match(self, request: MessageRequest, match: MemoryMatch) -> list[CheckIssue]:
        """Return the issues of `match`. Hard term constraints count, since no decoder met them."""
        term_checks = [
            TermCheck(glossary, hard_constraints_only=True) for glossary in request.glossaries
        ]
        return check_stored_translation(
            request.message, match.text, self.language_pair, term_checks
        )
