"""Parsing Moses' XML input markup, which supplies translations for spans of a source sentence."""

import math
import re
from typing import NamedTuple

from smtmwe.errors import UserError
from smtmwe.text.constraints import InputTranslationOption

XML_INPUT_MODES = ("pass-through", "ignore", "exclusive", "inclusive")

_TAG_PATTERN = re.compile(
    r"""<(?P<closing_slash>/?)(?P<name>[^\s<>/"']+)(?P<attributes>(?:"[^"]*"|[^<>"])*)>"""
)
_ATTRIBUTE_PATTERN = re.compile(r'(?<![\w-])([\w-]+)\s*=\s*"([^"]*)"')
_TOKEN_PATTERN = re.compile(r"[^ \t\r]+")
_ALTERNATIVE_SEPARATOR = "||"
_MIN_LOG_PROB = -100.0


class _OpenXmlElement(NamedTuple):
    name: str
    start: int
    """The index of its first token."""
    attributes: dict[str, str]


def parse_xml_input(
    line: str, sentence_index: int, mode: str
) -> tuple[str, list[InputTranslationOption]]:
    """Extract elements such as `<x translation="a||b" prob="0.6||0.4">…</x>` from a line.

    Args:
        line: A tokenised source sentence. Raises `UserError` if its markup is malformed.
        sentence_index: Its index in the batch, which is copied to the options.
        mode: One of XML_INPUT_MODES. `pass-through` leaves the tags in the line, and `ignore`
            removes them but returns no options. The options replace those of the phrase tables
            under `exclusive`, and compete with them under `inclusive`.

    Returns:
        The line without its tags, and a translation option for each alternative of each element.
    """
    if mode == "pass-through" or "<" not in line:
        return line, []
    tokens: list[str] = []
    options: list[InputTranslationOption] = []
    open_elements: list[_OpenXmlElement] = []
    char_offset = 0
    for tag in _TAG_PATTERN.finditer(line):
        tokens += _TOKEN_PATTERN.findall(line[char_offset : tag.start()])
        char_offset = tag.end()
        name = tag["name"]
        if name in ("wall", "zone") or tag["attributes"].endswith("/"):
            raise UserError(f"the tag {tag[0]} is not supported. Only translations can be marked.")
        if not tag["closing_slash"]:
            attributes = dict(_ATTRIBUTE_PATTERN.findall(tag["attributes"]))
            open_elements.append(_OpenXmlElement(name, len(tokens), attributes))
        elif open_elements and open_elements[-1].name == name:
            options += _create_options(open_elements.pop(), len(tokens), sentence_index, mode)
        else:
            raise UserError(f"</{name}> closes no open tag. Write a literal < as &lt;.")
    if open_elements:
        raise UserError(f"<{open_elements[-1].name}> is never closed. Write a literal < as &lt;.")
    tokens += _TOKEN_PATTERN.findall(line[char_offset:])
    if mode == "ignore":
        options = []
    return " ".join(tokens), options


def _create_options(
    element: _OpenXmlElement, end: int, sentence_index: int, mode: str
) -> list[InputTranslationOption]:
    """Return the options of `element`, which closes before token `end`; none if it is empty."""
    attributes = element.attributes
    translation_attribute = attributes.get("translation") or attributes.get("english")
    if element.start == end or not translation_attribute:
        return []
    translations = translation_attribute.split(_ALTERNATIVE_SEPARATOR)
    probabilities = _parse_probabilities(attributes.get("prob"), len(translations))
    return [
        InputTranslationOption(
            sentence_index=sentence_index,
            start=element.start,
            end=end,
            translation=translation,
            log_prob=max(math.log(probability), _MIN_LOG_PROB) if probability else _MIN_LOG_PROB,
            is_exclusive=mode == "exclusive",
            score_column_count=None,
        )
        for translation, probability in zip(translations, probabilities, strict=True)
    ]


def _parse_probabilities(prob_attribute: str | None, translation_count: int) -> list[float]:
    """Return the probability of each translation. Without `prob_attribute`, each is 1."""
    if not prob_attribute:
        return [1.0] * translation_count
    try:
        probabilities = list(map(float, prob_attribute.split(_ALTERNATIVE_SEPARATOR)))
    except ValueError:
        probabilities = []
    is_in_range = all(0 <= probability < math.inf for probability in probabilities)
    if len(probabilities) != translation_count or not is_in_range:
        raise UserError(
            f'prob="{prob_attribute}" must have {translation_count} non-negative number(s), one '
            f"for each translation, separated by {_ALTERNATIVE_SEPARATOR}."
        )
    return probabilities
