"""The syntax trees of patterns, and the parser of mwetoolkit's pattern files."""

import fnmatch
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from smtmwe.errors import UserError
from smtmwe.formats.xml import XmlElement, get_local_name, iterate_elements
from smtmwe.storage.files import InputFile
from smtmwe.tagging.tagged_corpus import TOKEN_ATTRIBUTES

MAX_REPEAT_COUNT = 100

_FLAG_NAMES = ("ignore", "anchor_start", "anchor_end")
_ATTRIBUTES_BY_ELEMENT = {
    "pat": {"id", "repeat", *_FLAG_NAMES},
    "either": {"repeat", "ignore"},
    "w": {"id", "syndep", "neg", "repeat", *TOKEN_ATTRIBUTES},
    "neg": set(TOKEN_ATTRIBUTES),
    "backpat": {"id"},
}
"""As in mwetoolkit, `ignore` on `<either>` and `repeat` on `<w>` are valid but have no effect."""
_TRUE_VALUES = ("true", "t", "1", "yes", "y")
_FALSE_VALUES = ("false", "f", "0", "no", "n", "")
_REPEAT_RANGES_BY_OPERATOR = {"": (1, 1), "?": (0, 1), "*": (0, None), "+": (1, None)}
_REPEAT_RANGE_REGEX = re.compile(r"\{(?P<min>[0-9]{0,9})(?P<comma>,?)(?P<max>[0-9]{0,9})\}")


class AttributeConstraint(NamedTuple):
    """A condition on one attribute of a word."""

    attribute: str
    value: str
    """The required value, in which `*` matches any characters. If `referenced_id` is set, the name
    of that word's attribute, whose value is required."""
    is_negated: bool
    referenced_id: str | None = None
    """The `id` of an earlier word of the pattern."""


@dataclass(frozen=True)
class PatternWord:
    """A `<w>` element: one word that satisfies all `constraints`."""

    location: str
    """The file and the line, for error messages."""
    constraints: tuple[AttributeConstraint, ...] = ()
    element_id: str | None = None
    head_id: str | None = None
    """The `id` of the word that must be this word's syntactic head."""


@dataclass(frozen=True)
class BackReference:
    """A `<backpat>` element: the same words that the earlier group `element_id` matched."""

    location: str
    element_id: str


@dataclass(frozen=True)
class PatternGroup:
    """A sequence (`<pat>`) or, if `is_alternation`, a set of alternatives (`<either>`)."""

    location: str
    children: tuple[PatternNode, ...]
    is_alternation: bool = False
    repeat_range: tuple[int, int | None] = (1, 1)
    """The minimum and the maximum number of repetitions. None means unbounded."""
    element_id: str | None = None
    flags: frozenset[str] = field(default_factory=frozenset)
    """Those of `ignore`, `anchor_start` and `anchor_end` that are true."""


type PatternNode = PatternGroup | PatternWord | BackReference


def iterate_pattern_nodes(node: PatternNode) -> Iterator[PatternNode]:
    """Yield `node` and its descendants in document order."""
    yield node
    if isinstance(node, PatternGroup):
        for child in node.children:
            yield from iterate_pattern_nodes(child)


def compile_wildcard(value: str) -> re.Pattern[str]:
    """Compile `value`, in which only `*` is special, to a regex with bounded backtracking."""
    escaped_value = re.sub(r"[?\[]", r"[\g<0>]", value)
    return re.compile(fnmatch.translate(escaped_value))


def is_tagset_compatible(patterns: Sequence[PatternGroup], tags: Sequence[str]) -> bool:
    """Return whether at least half of the `pos` values in `patterns` match one of `tags`."""
    nodes = (node for pattern in patterns for node in iterate_pattern_nodes(pattern))
    words = (node for node in nodes if isinstance(node, PatternWord))
    pos_values = {
        constraint.value
        for word in words
        for constraint in word.constraints
        if constraint.attribute == "pos" and not constraint.referenced_id
    }
    pos_values.discard("*")
    matched_count = sum(any(map(compile_wildcard(value).match, tags)) for value in pos_values)
    return 2 * matched_count >= len(pos_values)


def read_patterns(file: InputFile) -> list[PatternGroup]:
    """Return the syntax tree of each pattern in `file`. Raise `UserError` for a syntax error."""
    patterns = []
    for root in iterate_elements(file, "patterns"):
        for element in root:
            pattern = _parse_element(element, file.name, allowed_names=("pat", "either"))
            assert isinstance(pattern, PatternGroup)
            patterns.append(pattern)
    if not patterns:
        raise UserError(f"{file.name}, line 1: expected <patterns> with at least one <pat> in it.")
    return patterns


def _parse_element(
    element: XmlElement, file_name: str, allowed_names: tuple[str, ...]
) -> PatternNode:
    location = f"{file_name}, line {element.sourceline}"
    _validate_element(element, location, allowed_names)
    name = get_local_name(element)
    attributes = {key: unicodedata.normalize("NFC", value) for key, value in element.items()}
    if name == "backpat":
        return BackReference(location, attributes.get("id", ""))
    if name in ("w", "neg"):
        negations = [_parse_element(child, file_name, allowed_names=("neg",)) for child in element]
        return _parse_word(location, attributes, negations)

    children = tuple(
        _parse_element(child, file_name, allowed_names=("w", "pat", "either", "backpat"))
        for child in element
    )
    if not children:
        raise UserError(f"{location}: <{name}> is empty. Put a <w> in it.")
    group = PatternGroup(
        location,
        children,
        is_alternation=name == "either",
        repeat_range=_parse_repeat_range(location, attributes.get("repeat", "").strip()),
    )
    if group.is_alternation:
        return group
    flags = frozenset(flag for flag in _FLAG_NAMES if _parse_flag(location, flag, attributes))
    return replace(group, element_id=attributes.get("id"), flags=flags)


def _validate_element(element: XmlElement, location: str, allowed_names: tuple[str, ...]) -> None:
    """Raise `UserError` if `element` has a wrong name, an unknown attribute, or text."""
    name = get_local_name(element)
    if name not in allowed_names:
        alternatives = ", ".join(f"<{allowed_name}>" for allowed_name in allowed_names)
        raise UserError(f"{location}: <{name}> is not allowed here. Use {alternatives}.")
    allowed_attributes = _ATTRIBUTES_BY_ELEMENT[name]
    if unknown_attributes := set(element.keys()) - allowed_attributes:
        raise UserError(
            f"{location}: <{name}> has no attribute {min(unknown_attributes)}. "
            f"It takes {', '.join(sorted(allowed_attributes))}."
        )
    if (element.text or "").strip() or (element.tail or "").strip():
        raise UserError(f'{location}: stray text at <{name}>. Write a word as <w surface="…"/>.')


def _parse_word(
    location: str, attributes: dict[str, str], negations: list[PatternNode]
) -> PatternWord:
    """Build a `<w>` or a `<neg>` from its XML `attributes` and its parsed `<neg>` children."""
    constrained_names = [name for name in TOKEN_ATTRIBUTES if attributes.get(name)]
    negated_names = set(re.findall(r"[^:,\s]+", attributes.get("neg", "")))
    if not negated_names.issubset(constrained_names):
        raise UserError(
            f'{location}: neg="{attributes["neg"]}" must name attributes that this <w> has.'
        )
    constraints = [
        _parse_constraint(location, name, attributes[name], is_negated=name in negated_names)
        for name in constrained_names
    ]
    for negation in negations:
        assert isinstance(negation, PatternWord)
        constraints += [constraint._replace(is_negated=True) for constraint in negation.constraints]

    head_id = None
    if dependency := attributes.get("syndep"):
        relation, _, head_id = dependency.rpartition(":")
        if not (relation and head_id):
            raise UserError(
                f'{location}: syndep must be a relation and an id, as in "obj:v", '
                f'not "{dependency}".'
            )
        constraints.append(AttributeConstraint("relation", relation, is_negated=False))
    return PatternWord(
        location, tuple(constraints), element_id=attributes.get("id"), head_id=head_id
    )


def _parse_constraint(
    location: str, attribute: str, value: str, is_negated: bool
) -> AttributeConstraint:
    if not value.startswith("back:"):
        return AttributeConstraint(attribute, value, is_negated)
    referenced_id, _, referenced_attribute = value.removeprefix("back:").rpartition(".")
    if not referenced_id or referenced_attribute not in TOKEN_ATTRIBUTES:
        raise UserError(
            f'{location}: "{value}" must look like "back:a.lemma": an id and an attribute.'
        )
    return AttributeConstraint(attribute, referenced_attribute, is_negated, referenced_id)


def _parse_flag(location: str, name: str, attributes: dict[str, str]) -> bool:
    value = attributes.get(name, "").strip().lower()
    if value not in _TRUE_VALUES + _FALSE_VALUES:
        raise UserError(f'{location}: {name} must be "true" or "false", not "{attributes[name]}".')
    return value in _TRUE_VALUES


def _parse_repeat_range(location: str, value: str) -> tuple[int, int | None]:
    """Return the minimum and the maximum count, or None, of a `repeat` attribute's `value`."""
    if value in _REPEAT_RANGES_BY_OPERATOR:
        return _REPEAT_RANGES_BY_OPERATOR[value]
    match = _REPEAT_RANGE_REGEX.fullmatch(value.replace(" ", ""))
    if match and (match["min"] or match["max"]):
        min_count = int(match["min"] or 0)
        max_count: int | None = min_count
        if match["comma"]:
            max_count = int(match["max"]) if match["max"] else None
        largest_count = min_count if max_count is None else max_count
        if min_count <= largest_count <= MAX_REPEAT_COUNT:
            return min_count, max_count
    raise UserError(
        f'{location}: repeat="{value}" must be ?, *, +, {{m}}, {{m,n}}, {{m,}} or {{,n}}, '
        f"with m ≤ n ≤ {MAX_REPEAT_COUNT}."
    )
