"""Joining the lines of HTML and XML text, in which a line break is only a space."""

import re

from smtmwe.text.code_syntaxes import TAG_PATTERN
from smtmwe.text.preprocessing.word_segmentation import is_unspaced_script
from smtmwe.text.tags import BLOCK_TAG_NAME_PATTERN

_BLOCK_TAG = rf"</?{BLOCK_TAG_NAME_PATTERN}[^<>]{{0,2000}}>"
_SPACE = r"[ \t\r\n]"
_WHITESPACE_PATTERN = re.compile(
    r"<(?P<name>(?i:pre|textarea|script|style))\b.{0,20000}?</(?P=name)>"
    r"|<!--.{0,2000}?-->"
    rf"|(?<!{_SPACE}){_SPACE}*+{_BLOCK_TAG}{_SPACE}*(?:{_BLOCK_TAG}{_SPACE}*)*"
    rf"|{TAG_PATTERN}"
    rf"|(?P<whitespace>{_SPACE}{{2,}}|[\r\n])",
    re.DOTALL,
)
"""The alternatives before `whitespace` skip text whose whitespace is kept."""
_HTML_BLOCK_START_PATTERN = re.compile(r"\s*<(?i:p|div|html|body|qt|[uo]l|h[1-6])[\s>]")
_SENTENCE_TERMINATORS = ".!?…:。！？"


def unwrap_lines(text: str) -> str:
    """Return `text` with one space for each run of whitespace inside a sentence.

    Whitespace is kept at both ends of `text`, after a sentence, around block tags, in tags and
    preformatted elements, and where it contains a blank line or is a single tab.
    """
    return _WHITESPACE_PATTERN.sub(_collapse_whitespace, text)


def is_html_block(text: str) -> bool:
    """Return whether `text` starts with a block element of HTML, and ends with a tag."""
    return bool(_HTML_BLOCK_START_PATTERN.match(text)) and text.rstrip().endswith(">")


def _collapse_whitespace(match: re.Match[str]) -> str:
    text = match.string
    whitespace = match["whitespace"]
    if not whitespace or match.start() == 0 or match.end() == len(text):
        return match[0]
    previous_character = text[match.start() - 1]
    next_character = text[match.end()]
    is_after_sentence = previous_character in _SENTENCE_TERMINATORS and next_character.isupper()
    if is_after_sentence or whitespace.count("\n") > 1:
        return whitespace
    is_unspaced = is_unspaced_script(previous_character) and is_unspaced_script(next_character)
    return "" if is_unspaced and "\n" in whitespace else " "
