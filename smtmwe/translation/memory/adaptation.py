"""Adapting a memory entry to a message with the same words but other codes, numbers or ending."""

import re
from typing import NamedTuple

from smtmwe.formats.messages import PLURAL_SEPARATOR, MemoryEntry, Message
from smtmwe.text.inline_codes import find_inline_codes
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.masking.accelerators import (
    extract_accelerator,
    insert_accelerator,
    strip_pair_accelerators,
)
from smtmwe.translation.quantities.comparison import QuantityText
from smtmwe.translation.quantities.parsing import blank_inline_codes
from smtmwe.translation.quantities.substitution import substitute_numerals

_FINAL_PUNCTUATION_PATTERN = re.compile(r"(?:\.{1,3}|[…:!。：！])?\s*\Z")
_MAX_ENDING_CHARACTERS = 40
_DIGIT_PATTERN = re.compile(r"\d")


class _TemplateSlot(NamedTuple):
    """An inline code or a numeral, at the offset `start` of its text."""

    start: int
    text: str
    is_numeral: bool


class _MessageTemplate(NamedTuple):
    """A text as `literals[0] + slots[0].text + literals[1] + … + literals[-1] + ending`."""

    literals: list[str]
    slots: list[_TemplateSlot]
    ending: str
    """Its final punctuation and trailing whitespace."""
    quantity_text: QuantityText

    @property
    def sorted_codes(self) -> list[str]:
        """Its inline codes, in alphabetical order."""
        return sorted(slot.text for slot in self.slots if not slot.is_numeral)


def adapt_entry(
    entry: MemoryEntry, message: Message, language_pair: LanguagePair, should_append_key: bool
) -> str | None:
    """Return the target of `entry`, changed as `message` differs from the source of `entry`.

    Inline codes, numbers, the accelerator and the final punctuation may differ. Return None if
    anything else differs, or if the change cannot be transferred to the target without changing
    its words. With `should_append_key`, the accelerator is appended in brackets.
    """
    if PLURAL_SEPARATOR in entry.source:
        return None
    source_language = language_pair.source
    new_text, accelerator = extract_accelerator(
        message.text, source_language, message.accelerator_markers
    )
    old_text, target_text = strip_pair_accelerators(entry.source, entry.target, source_language)
    new_source = _parse_template(new_text, message.format_flag, source_language)
    old_source = _parse_template(old_text, message.format_flag, source_language)
    if old_source.literals != new_source.literals:
        return None
    target = _parse_template(target_text, message.format_flag, language_pair.target)
    has_new_ending = new_source.ending != old_source.ending
    if has_new_ending and old_source.ending.strip() and not target.ending.strip():
        return None
    slot_texts = _fill_slots(old_source, new_source, target)
    if slot_texts is None:
        return None

    text = target.literals[0]
    for slot_text, literal in zip(slot_texts, target.literals[1:], strict=True):
        text += slot_text + literal
    text += new_source.ending if has_new_ending else target.ending
    return insert_accelerator(text, accelerator, should_append_key) if accelerator else text


def _fill_slots(
    old_source: _MessageTemplate, new_source: _MessageTemplate, target: _MessageTemplate
) -> list[str] | None:
    """Return the new text of each slot of `target`, or None if a change cannot be transferred."""
    slot_pairs = list(zip(old_source.slots, new_source.slots, strict=True))
    replacements = {old.text: new.text for old, new in slot_pairs}
    if any(
        replacements[old.text] != new.text or old.is_numeral != new.is_numeral
        for old, new in slot_pairs
    ):
        return None
    if target.sorted_codes != old_source.sorted_codes:
        return None
    new_numerals = {
        old.text: new.text for old, new in slot_pairs if old.is_numeral and old.text != new.text
    }
    numerals_by_offset: dict[int, str] | None = {}
    if new_numerals:
        numerals_by_offset = substitute_numerals(
            old_source.quantity_text, target.quantity_text, new_numerals
        )
    if numerals_by_offset is None:
        return None
    return [
        numerals_by_offset.get(slot.start, slot.text)
        if slot.is_numeral
        else replacements[slot.text]
        for slot in target.slots
    ]


def _parse_template(text: str, format_flag: str, language_code: str) -> _MessageTemplate:
    tail_start = max(len(text) - _MAX_ENDING_CHARACTERS, 0)
    punctuation = _FINAL_PUNCTUATION_PATTERN.search(text, tail_start)
    body = text[: punctuation.start()].rstrip()  # type: ignore[union-attr]
    quantity_text = QuantityText(blank_inline_codes(body, format_flag), language_code)
    slots = [
        _TemplateSlot(code.start, body[code.start : code.end], is_numeral=False)
        for code in find_inline_codes(body, format_flag)
    ]
    if _DIGIT_PATTERN.search(quantity_text.text):
        slots += (
            _TemplateSlot(number.numeral_start, number.numeral, is_numeral=True)
            for number in quantity_text.numbers
        )
    slots.sort()
    literals = []
    offset = 0
    for slot in slots:
        literals.append(body[offset : slot.start])
        offset = slot.start + len(slot.text)
    return _MessageTemplate([*literals, body[offset:]], slots, text[len(body) :], quantity_text)
