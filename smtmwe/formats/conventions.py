"""Inferring from all sources of a file what one message leaves ambiguous.

Each convention is decided by the uses that have only one reading. `%s` is a directive and `@name`
is a name, which settles `%folder`. `_Open` has an accelerator, which settles `Save _as`.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from smtmwe.formats.messages import FileConventions, Message
from smtmwe.text.code_syntaxes import DRUPAL_FLAG, MEDIAWIKI_FLAG, NUMBERED_FLAG, PRINTF_FLAG

_DIRECTIVE_PATTERN = re.compile(
    r"(?<![%\d])%(?![1-9][a-z])"  # `%1s` may be Qt's `%1`.
    r"(?:\d\$)?[-+#0]?\d{0,3}(?:\.\d{1,2})?(?:ll?|z)?(?P<conversion>[cdfgisux@])"
    r"(?:[kKMGT]i?B|[mkcnµ]?[msg]|px|pt|[dhx%]|min|sec|st|[nr]d|th)?(?![^\W_])"  # A unit.
)
_PERCENT_WORD_PATTERN = re.compile(r"(?<![%\d])%(?P<initial>[a-z])[A-Za-z_]{2,80}\b(?!%)")
_NAMED_VARIABLE_PATTERN = re.compile(r"(?<![\w@!?.])[@!][a-z]\w{1,80}\b(?![@/{(]|:\w)")
_NUMBERED_VARIABLE_PATTERN = re.compile(r"(?<![%\d])%[1-9](?![\w$]|\.\d)")
_MEDIAWIKI_PATTERN = re.compile(r"\{\{(?:PLURAL:|GENDER:|SITENAME\})|\[\[(?:Special:|\$\d)")

_UPPERCASE = r"[^\W\d_a-z]"
_LOWERCASE = r"[^\W\d_A-Z]"
"""Both also match every letter outside ASCII."""
_CLEAR_ACCELERATOR_PATTERN = re.compile(
    rf"(?<![^\s(>])(?:[_&~](?:OK|{_UPPERCASE}{_LOWERCASE}{{0,40}})"
    rf"|{_UPPERCASE}{_LOWERCASE}{{0,40}}[_&~]{_LOWERCASE}{{1,40}})(?![\w&~;])"
    r"|[(（][_&~]\w[)）]"
)
"""A capitalized word with a marker, or a key in brackets. Few identifiers are written that way."""
_MARKED_WORD_PATTERN = re.compile(r"(?<![\w&~])[_&~][a-z]{1,40}(?![\w&~;])")
_MARKER_PATTERN = re.compile("[_&~]")

_ESCAPED_QUOTE_PATTERN = re.compile(r"""(?<=\w)\\'|\\"[^"\\]{1,500}\\\"""")
_BARE_APOSTROPHE_PATTERN = re.compile(r"(?<!\\)'")

_MIN_DOMINANCE_RATIO = 3
"""How many times more frequent than its rival a reading must be, if it can change a code."""
_MAX_UNCLEAR_MARKER_RATIO = 3
"""A marker is a convention unless words like `_name` outnumber those like `_Open` this much."""
_MAX_LABEL_CHARACTERS = 80
"""A longer source says nothing about accelerators."""
_MIN_MESSAGE_COUNT = 2
"""One message is no evidence for a convention that applies to others."""


def infer_conventions(sources: Iterable[str]) -> FileConventions:
    """Return the conventions of a file with `sources`, none of which has a format flag."""
    return infer_message_conventions([Message(source) for source in sources])


def infer_message_conventions(messages: Sequence[Message]) -> FileConventions:
    """Return the conventions of a file whose sources are `messages`."""
    texts = [message.text for message in messages]
    unflagged_text = "\n".join(message.text for message in messages if not message.format_flag)
    conversions = [match["conversion"] for match in _DIRECTIVE_PATTERN.finditer(unflagged_text)]
    return FileConventions(
        format_flag=_infer_format_flag(unflagged_text, directive_count=len(conversions)),
        printf_conversions="".join(sorted(set(conversions))),
        accelerator_markers=_infer_accelerator_markers(texts),
        escapes_quotes=_infer_quote_escaping(texts),
    )


def apply_conventions(message: Message, conventions: FileConventions) -> Message:
    """Return `message` with `conventions`. A format flag that it has already stays."""
    format_flag = message.format_flag or select_format_flag(message.text, conventions)
    return message._replace(format_flag=format_flag, conventions=conventions)


def build_line_messages(lines: Sequence[str]) -> list[Message]:
    """Return a message for each of the `lines` of a text file, with the file's conventions."""
    conventions = infer_conventions(lines)
    return [apply_conventions(Message(line), conventions) for line in lines]


def select_format_flag(text: str, conventions: FileConventions) -> str:
    """Return the format flag for `text`, which has none, in a file with `conventions`.

    `%folder` is read as `%f` only if the file has `%f` elsewhere.
    """
    if conventions.format_flag != PRINTF_FLAG:
        return conventions.format_flag
    initials = _PERCENT_WORD_PATTERN.findall(text)
    is_printf = initials and set(initials) <= set(conventions.printf_conversions)
    return PRINTF_FLAG if is_printf else ""


def has_escaped_quotes(text: str) -> bool:
    """Return whether `text` escapes its apostrophes and quotation marks, as Android requires."""
    return (
        "\\" in text
        and bool(_ESCAPED_QUOTE_PATTERN.search(text))
        and not _BARE_APOSTROPHE_PATTERN.search(text)
    )


def _infer_format_flag(text: str, directive_count: int) -> str:
    """Return the flag for the joined sources `text`, which have `directive_count` directives."""
    percent_word_count = len(_PERCENT_WORD_PATTERN.findall(_DIRECTIVE_PATTERN.sub("", text)))
    name_count = percent_word_count + len(_NAMED_VARIABLE_PATTERN.findall(text))
    mediawiki_count = len(_MEDIAWIKI_PATTERN.findall(text))
    numbered_count = len(_NUMBERED_VARIABLE_PATTERN.findall(text))
    if mediawiki_count > max(name_count, directive_count, numbered_count):
        return MEDIAWIKI_FLAG
    if numbered_count > max(name_count, _MIN_DOMINANCE_RATIO * directive_count):
        return NUMBERED_FLAG
    if name_count > directive_count:
        return DRUPAL_FLAG
    if name_count and directive_count >= _MIN_DOMINANCE_RATIO * name_count:
        return PRINTF_FLAG
    return ""


def _infer_accelerator_markers(texts: Sequence[str]) -> str | None:
    """Return the markers of accelerators in `texts`, or None if there are too few texts to tell."""
    if len(texts) < _MIN_MESSAGE_COUNT:
        return None
    labels = "\n".join(text for text in texts if len(text) <= _MAX_LABEL_CHARACTERS)
    labels = labels.replace("&amp;", "&")
    clear_counts = _count_markers(_CLEAR_ACCELERATOR_PATTERN, labels)
    unclear_counts = _count_markers(_MARKED_WORD_PATTERN, labels)
    return "".join(
        marker
        for marker, clear_count in sorted(clear_counts.items())
        if unclear_counts[marker] <= _MAX_UNCLEAR_MARKER_RATIO * clear_count
    )


def _count_markers(word_pattern: re.Pattern[str], text: str) -> Counter[str]:
    return Counter(_MARKER_PATTERN.findall("".join(word_pattern.findall(text))))


def _infer_quote_escaping(texts: Sequence[str]) -> bool:
    escaped_count = sum(map(has_escaped_quotes, texts))
    if escaped_count < _MIN_MESSAGE_COUNT:
        return False
    bare_count = sum(bool(_BARE_APOSTROPHE_PATTERN.search(text)) for text in texts)
    return escaped_count >= _MIN_DOMINANCE_RATIO * bare_count
