"""Classifying the `<x>` and `<ph>` elements of XLIFF by the native code that they stand for."""

import html
import re
from enum import Enum, auto
from typing import NamedTuple

from smtmwe.formats.xml import XmlElement
from smtmwe.text.inline_codes import TAG_KIND, find_inline_codes, is_unnumbered_placeholder
from smtmwe.text.tags import is_block_tag, parse_pair_end

PLACEHOLDER_ELEMENTS = ("x", "ph")
_DISPLAY_ATTRIBUTES = ("equiv-text", "disp", "equiv")
_ANGULAR_TAG_ID_PATTERN = re.compile(r"(?P<direction>START|CLOSE)_(?P<name>\w+?)(?:_\d+)?")
_ANGULAR_VARIABLE_ID_PATTERN = re.compile(r"(?:INTERPOLATION|PH|ICU)(?:_\d+)?")


class NativeCodeKind(Enum):
    """What a placeholder element stands for in the original file."""

    OPENING_TAG = auto()
    CLOSING_TAG = auto()
    EMPTY_TAG = auto()
    BLOCK_TAG = auto()
    VARIABLE = auto()
    POSITIONAL_VARIABLE = auto()
    """A variable such as `%s`, whose position selects its argument."""
    UNKNOWN = auto()


class NativeCode(NamedTuple):
    """The classification of a placeholder element."""

    kind: NativeCodeKind
    tag_name: str = ""
    """For an opening or a closing tag: a name that both ends of its pair have."""


def classify_placeholder(element: XmlElement) -> NativeCode:
    """Return what `element`, an `<x>` or a `<ph>`, stands for, by its content or Angular's ID."""
    content = _get_native_text(element).strip()
    if is_block_tag(content):
        return NativeCode(NativeCodeKind.BLOCK_TAG)
    angular_id = element.get("equiv") or element.get("id", "")
    if match := _ANGULAR_TAG_ID_PATTERN.fullmatch(angular_id):
        return _create_tag_code(match["name"], is_closing=match["direction"] == "CLOSE")
    if _ANGULAR_VARIABLE_ID_PATTERN.fullmatch(angular_id):
        return NativeCode(NativeCodeKind.VARIABLE)
    codes = find_inline_codes(content)
    if not codes and (pair_end := parse_pair_end(content)) and content.endswith((">", "]")):
        # An opening tag of BBCode, or one with a template's attributes, is no inline code alone.
        return _create_tag_code(pair_end.name, pair_end.is_closing)
    if [(code.start, code.end) for code in codes] != [(0, len(content))]:
        return NativeCode(NativeCodeKind.UNKNOWN)
    if codes[0].kind != TAG_KIND:
        is_positional = is_unnumbered_placeholder(content)
        return NativeCode(
            NativeCodeKind.POSITIONAL_VARIABLE if is_positional else NativeCodeKind.VARIABLE
        )
    if pair_end := parse_pair_end(content):
        return _create_tag_code(pair_end.name, pair_end.is_closing)
    return NativeCode(NativeCodeKind.EMPTY_TAG)


def _create_tag_code(name: str, is_closing: bool) -> NativeCode:
    kind = NativeCodeKind.CLOSING_TAG if is_closing else NativeCodeKind.OPENING_TAG
    return NativeCode(kind, re.sub(r"\W", "", name))


def _get_native_text(element: XmlElement) -> str:
    """Return the text that `element` has, refers to or displays, or "" if there is none."""
    text = "".join(element.itertext())
    if text.lstrip().startswith("<mq:"):  # memoQ wraps the native code in a tag of its own.
        value_match = re.search(r'\bval="([^"]*)"', text)
        return html.unescape(value_match[1]) if value_match else ""
    if not text and (data_id := element.get("dataRef")):
        for unit in element.iterancestors("{*}unit"):
            for data in unit.iterfind("{*}originalData/{*}data"):
                if data.get("id") == data_id:
                    return "".join(data.itertext())
    return text or next(filter(None, map(element.get, _DISPLAY_ATTRIBUTES)), "")
