"""Inferring the role of each opaque tag, such as Weblate's `[X6X]`, from the spacing around it.

An opaque tag stands for a tag or a variable whose text is unknown. An opening tag is attached to
the word after it, a closing tag to the word before it, and a variable to neither. The inference may
be wrong, so all opaque tags of a sentence keep their order: the restored markup is then well-formed
whatever they stand for.
"""

import re
from enum import Enum, auto

from smtmwe.text.preprocessing.word_segmentation import is_unspaced_script

OPAQUE_TAG_PATTERN = re.compile(r"\[X\d{1,6}X\]")
_TAG_RUN_PATTERN = re.compile(f"(?:{OPAQUE_TAG_PATTERN.pattern})+")

_WORD_END_PATTERN = re.compile(r"\w[^\w\s(\[/=-]{0,3}\Z")
_WORD_END_WINDOW_CHARACTERS = 4
_WORD_START_PATTERN = re.compile(r"""(?!\[X\d|['’]s\b)[(\["'“‘„‚«»‹›¿¡#$.]{0,2}\w""")
_CLAUSE_TERMINATORS = ".!?:;"


class OpaqueTagRole(Enum):
    """What an opaque tag probably stands for."""

    OPENING = auto()
    CLOSING = auto()
    VARIABLE = auto()
    BREAK = auto()
    """A line break or a block tag."""


def infer_opaque_tag_roles(text: str) -> dict[int, OpaqueTagRole]:
    """Return the role of each opaque tag of `text`, by the offset at which it starts."""
    roles_by_offset: dict[int, OpaqueTagRole] = {}
    depth = 0
    for run in _TAG_RUN_PATTERN.finditer(text):
        offsets = [tag.start() for tag in OPAQUE_TAG_PATTERN.finditer(text, *run.span())]
        roles = _infer_run_roles(run, len(offsets), depth)
        for offset, role in zip(offsets, roles, strict=True):
            roles_by_offset[offset] = role
            if role is OpaqueTagRole.OPENING:
                depth += 1
            elif role is OpaqueTagRole.CLOSING:
                depth = max(depth - 1, 0)
    return roles_by_offset


def _infer_run_roles(run: re.Match[str], tag_count: int, depth: int) -> list[OpaqueTagRole]:
    """Return the roles of the `tag_count` adjacent tags in `run`, after `depth` unclosed ones."""
    text = run.string
    left_context = text[max(run.start() - _WORD_END_WINDOW_CHARACTERS, 0) : run.start()]
    follows_word = not left_context.rstrip(".,:;").endswith("X]") and bool(
        _WORD_END_PATTERN.search(left_context)
    )
    precedes_word = bool(_WORD_START_PATTERN.match(text, run.end()))
    if follows_word and precedes_word:
        return _infer_roles_between_words(left_context[-1], tag_count, depth)
    if precedes_word:
        return [OpaqueTagRole.OPENING] * tag_count
    if follows_word:
        return [OpaqueTagRole.CLOSING] * tag_count
    variables = [OpaqueTagRole.VARIABLE] * (tag_count - 1)
    if tag_count % 2:  # As in `%s` and `<b>%s</b>`.
        return [*variables, OpaqueTagRole.VARIABLE]
    if depth:  # As in `<b>Delete %s</b>`.
        return [*variables, OpaqueTagRole.CLOSING]
    return [OpaqueTagRole.OPENING, *variables]


def _infer_roles_between_words(
    previous_character: str, tag_count: int, depth: int
) -> list[OpaqueTagRole]:
    """Return the roles of `tag_count` tags with no space on either side, as in `a</b><i>b`."""
    if previous_character in _CLAUSE_TERMINATORS:
        return [OpaqueTagRole.BREAK] * tag_count
    if tag_count == 1 and depth:
        return [OpaqueTagRole.CLOSING]
    if is_unspaced_script(previous_character):
        closing_count = min(depth, tag_count // 2)
        opening_count = tag_count - closing_count
        return [OpaqueTagRole.CLOSING] * closing_count + [OpaqueTagRole.OPENING] * opening_count
    if tag_count == 2 and depth:
        return [OpaqueTagRole.CLOSING, OpaqueTagRole.OPENING]
    return [OpaqueTagRole.BREAK] * tag_count
