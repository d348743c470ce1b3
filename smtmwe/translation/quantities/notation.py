"""Writing the numbers of a translation in the notation of the target language."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from smtmwe.text.function_words import load_function_words
from smtmwe.text.inline_codes import find_digit_runs
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import get_base_language
from smtmwe.translation.quantities.locale_data import get_separators, is_currency_prefixed
from smtmwe.translation.quantities.parsing import (
    CODE_CHARACTER,
    Quantity,
    blank_inline_codes,
    find_quantities,
    has_digit_separator,
    parse_numeral,
)
from smtmwe.translation.quantities.units import get_dimensions, get_unit_name

MAX_NOTATION_SAMPLE_PAIRS = 50_000
_MAX_EVIDENCE_PAIRS = 500
"""How many pairs with a separator are parsed to infer a notation."""
_MIN_EVIDENCE_COUNT = 5
_MIN_UNCHANGED_FRACTION = 0.8
"""Copied separators are common as oversights, so only a clear majority is a convention."""

_DIGIT_PATTERN = re.compile(r"\d")
_SEPARATOR_PATTERN = re.compile(r"\d[.,]\d")
_CONTEXT_CHARACTERS = 40
_PREVIOUS_WORD_PATTERN = re.compile(r"([^\W\d]\S*)(?<![,.:;])\s\(?\Z")
_LABEL_WORD_PATTERN = re.compile(
    r"\b(?:versions?|ver|releases?|released|up(?:grad|dat)\w*|downgrad\w*|since|deprecated"
    r"|sections?|chapters?|clauses?|paragraphs?|articles?|fig|figures?|no)\b\.?"
    r"(?:\s\w{1,6}){0,2}\W{0,5}\Z|§\s?\Z",
    re.IGNORECASE,
)
"""English words that announce a label. Few other languages have a decimal point and spaces."""
_LABEL_SUFFIX_PATTERN = re.compile(r"\+|\.?[^\W\d]|\s(?:or|and)\s(?:later|newer|earlier|older)")
_CODE_PREFIX_PATTERN = re.compile(r"(?:[^\W\d][-(]?|[\w)][:/;=,]|[\"'“‘`\[{#_*^\0])-?\Z")
_CODE_SUFFIX_PATTERN = re.compile(r"[:/;]\d|[\"'”’`\]}_(\0]")
_CONNECTOR_PATTERN = re.compile(r",?\s?(?:[-–/x×]|to|or|and)?\s?")
"""What joins the numbers of a range or a list, which have the same role."""


class NumeralRole(Enum):
    """What a numeral with separators is, as far as its context shows."""

    LABEL = auto()
    """A version, a section number, a date, an address or a literal of a program."""
    MEASURE = auto()
    """A number with a unit, a currency, a scale word or thousands separators."""
    BARE_DECIMAL = auto()


class _TextEdit(NamedTuple):
    start: int
    end: int
    replacement: str


@dataclass(frozen=True)
class NumberNotation:
    """Where the translators of a corpus depart from CLDR's notation for the target language."""

    keeps_measure_separator: bool = False
    """Whether they keep the source's decimal separator in a `NumeralRole.MEASURE`."""
    keeps_bare_separator: bool = False
    """Whether they keep it in a `NumeralRole.BARE_DECIMAL`."""
    group_separator: str = ""
    """Their thousands separator, or "" if the corpus does not show it."""


def has_separated_numeral(text: str) -> bool:
    """Return whether `text` has a period or a comma between two digits."""
    return bool(_SEPARATOR_PATTERN.search(text))


def infer_number_notation(
    pairs: Iterable[tuple[str, str]], language_pair: LanguagePair, keeps_by_default: bool = False
) -> NumberNotation:
    """Return the notation that most of the targets of the raw `pairs` use.

    If too few have a decimal separator, `keeps_by_default` says whether the source's is kept.
    """
    evidence_pairs = [pair for pair in pairs if has_separated_numeral(pair[0])]
    unchanged_counts = {role: Counter[bool]() for role in NumeralRole}
    group_counts = Counter[str]()
    for source_text, target_text in evidence_pairs[
        :: 1 + len(evidence_pairs) // _MAX_EVIDENCE_PAIRS
    ]:
        for source, role, target in _pair_numerals(
            blank_inline_codes(source_text), blank_inline_codes(target_text), language_pair
        ):
            if role is NumeralRole.LABEL or source.digit_runs != target.digit_runs:
                continue
            separators = re.findall(r"\D", target.numeral)
            if _has_fraction(source):
                unchanged_counts[role][separators.pop() == _get_decimal_separator(source)] += 1
            group_counts.update(separators[:1])
    keeps_measure_separator = _is_mostly_true(
        unchanged_counts[NumeralRole.MEASURE], keeps_by_default
    )
    target_separators = get_separators(language_pair.target)
    if target_separators and not keeps_measure_separator:
        del group_counts[target_separators.decimal]
    has_group_evidence = group_counts.total() >= _MIN_EVIDENCE_COUNT
    return NumberNotation(
        keeps_measure_separator=keeps_measure_separator,
        keeps_bare_separator=_is_mostly_true(
            unchanged_counts[NumeralRole.BARE_DECIMAL], keeps_by_default
        ),
        group_separator=group_counts.most_common(1)[0][0] if has_group_evidence else "",
    )


def localize_quantities(
    source_text: str,
    translation: str,
    format_flag: str,
    language_pair: LanguagePair,
    notation: NumberNotation,
    terms: Iterable[str] = (),
) -> str:
    """Return `translation` with the quantities that it copies from `source_text` localized.

    Separators follow `notation`, and a unit's name is translated. A label keeps the separators of
    the source. `format_flag` is the gettext format of both texts. The glossary's target forms
    `terms` stay as they are.
    """
    if not _DIGIT_PATTERN.search(source_text):
        return translation
    source_text = blank_inline_codes(source_text, format_flag)
    is_language_neutral = not (
        has_digit_separator(source_text) or any(map(str.isalpha, source_text))
    )
    if is_language_neutral:
        return translation
    target_text = blank_inline_codes(translation, format_flag)
    for term in terms:
        target_text = target_text.replace(term, CODE_CHARACTER * len(term))
    edits: list[_TextEdit] = []
    for source, role, target in _pair_numerals(source_text, target_text, language_pair):
        if role is NumeralRole.LABEL:
            if _is_same_label(source_text, source, target_text, target):
                edits.append(_TextEdit(target.numeral_start, target.numeral_end, source.numeral))
            continue
        if source.numeral == target.numeral:
            numeral = _format_numeral(source, role, language_pair.target, notation)
            edits += _replace_numeral(translation, target, numeral, language_pair.target)
        edits += _restore_symbol_case(source_text, source, target_text, target)
        edits += _translate_unit_names(
            source_text, source, target_text, target, language_pair.target
        )
    return _apply_edits(translation, edits)


def _apply_edits(text: str, edits: list[_TextEdit]) -> str:
    """Return `text` with `edits` applied. Of two edits of one range, a deletion wins."""
    pieces = []
    offset = 0
    for start, end, replacement in sorted(edits):
        if start >= offset:
            pieces += [text[offset:start], replacement]
            offset = end
    return "".join(pieces) + text[offset:]


def _is_mostly_true(counts: Counter[bool], default: bool) -> bool:
    if counts.total() < _MIN_EVIDENCE_COUNT:
        return default
    return counts[True] >= _MIN_UNCHANGED_FRACTION * counts.total()


def _has_fraction(quantity: Quantity) -> bool:
    return any(value.as_tuple().exponent != 0 for value in quantity.values)


def _get_decimal_separator(quantity: Quantity) -> str:
    return quantity.numeral.rstrip("0123456789")[-1]


def _pair_numerals(
    source_text: str, target_text: str, language_pair: LanguagePair
) -> Iterator[tuple[Quantity, NumeralRole, Quantity]]:
    """Yield each number of the source, its role, and the target's number with the same digits."""
    sources = find_quantities(source_text, language_pair.source)
    targets_by_digits: dict[str, list[Quantity]] = {}
    for target in find_quantities(target_text, language_pair.target):
        targets_by_digits.setdefault("".join(find_digit_runs(target.numeral)), []).append(target)
    roles = _assign_roles(source_text, sources, language_pair.source)
    for source, role in zip(sources, roles, strict=True):
        targets = targets_by_digits.get("".join(find_digit_runs(source.numeral)))
        if targets and not source.is_variable:
            same_runs = (target for target in targets if target.digit_runs == source.digit_runs)
            target = next(same_runs, targets[0])
            targets.remove(target)
            yield source, role, target


def _assign_roles(
    text: str, quantities: Sequence[Quantity], language_code: str
) -> list[NumeralRole]:
    """Return the role of each of `quantities`. A range or a list shares its unit or its label."""
    roles = [_classify_numeral(text, quantity, language_code) for quantity in quantities]
    connected_indices = [
        index
        for index in range(1, len(quantities))
        if _CONNECTOR_PATTERN.fullmatch(text, quantities[index - 1].end, quantities[index].start)
    ]
    for index in reversed(connected_indices):
        previous = quantities[index - 1]
        has_unit = quantities[index].unit and roles[index] is NumeralRole.MEASURE
        if has_unit and previous.values and not previous.meridiem:
            roles[index - 1] = NumeralRole.MEASURE
    for index in connected_indices:
        is_label = roles[index - 1] is NumeralRole.LABEL and "." in quantities[index - 1].numeral
        if is_label and roles[index] is NumeralRole.BARE_DECIMAL:
            roles[index] = NumeralRole.LABEL
    return roles


def _classify_numeral(text: str, quantity: Quantity, language_code: str) -> NumeralRole:
    if len(quantity.values) != 1 or quantity.meridiem:
        return NumeralRole.LABEL
    if quantity.unit or quantity.scale:
        return NumeralRole.MEASURE
    prefix = _get_prefix(text, quantity)
    if _CODE_PREFIX_PATTERN.search(prefix) or _CODE_SUFFIX_PATTERN.match(text, quantity.end):
        return NumeralRole.LABEL
    if not _has_fraction(quantity):
        is_tuple = prefix.endswith("(") and text.startswith(")", quantity.end)
        return NumeralRole.LABEL if is_tuple else NumeralRole.MEASURE
    if len(quantity.digit_runs) > 2:
        return NumeralRole.MEASURE
    is_label = _get_decimal_separator(quantity) == "." and _is_label(text, quantity, language_code)
    return NumeralRole.LABEL if is_label else NumeralRole.BARE_DECIMAL


def _is_label(text: str, quantity: Quantity, language_code: str) -> bool:
    """Whether the words around `quantity`, a number with a period and no unit, make it a label."""
    prefix = _get_prefix(text, quantity)
    if _LABEL_WORD_PATTERN.search(prefix) or _LABEL_SUFFIX_PATTERN.match(text, quantity.end):
        return True
    is_heading_number = not prefix.strip() and text[quantity.end :].lstrip(". ")[:1].isupper()
    if is_heading_number or quantity.numeral.endswith(".10"):
        return True
    previous_word = _get_previous_word(text, quantity)
    function_words = load_function_words(get_base_language(language_code))
    return bool(previous_word) and previous_word.lower() not in function_words


def _is_same_label(source_text: str, source: Quantity, target_text: str, target: Quantity) -> bool:
    """Whether `target` is surely the label `source`, so that its separators must not change."""
    if source.digit_runs != target.digit_runs or source.meridiem:
        return False
    name = _get_previous_word(source_text, source)
    has_same_name = name and name.casefold() == _get_previous_word(target_text, target).casefold()
    return bool(has_same_name or _LABEL_WORD_PATTERN.search(_get_prefix(source_text, source)))


def _get_prefix(text: str, quantity: Quantity) -> str:
    return text[max(quantity.start - _CONTEXT_CHARACTERS, 0) : quantity.start]


def _get_previous_word(text: str, quantity: Quantity) -> str:
    match = _PREVIOUS_WORD_PATTERN.search(_get_prefix(text, quantity))
    return match[1] if match else ""


def _format_numeral(
    quantity: Quantity, role: NumeralRole, language_code: str, notation: NumberNotation
) -> str:
    """Return the numeral of `quantity` with the separators of `language_code` and `notation`."""
    separators = get_separators(language_code)
    if separators is None or quantity.numeral.isdecimal():
        return quantity.numeral
    groups = re.split(r"\D", quantity.numeral)
    group_separator = notation.group_separator or separators.group
    decimal_separator = separators.decimal
    fraction = ""
    if _has_fraction(quantity):
        is_measure = role is NumeralRole.MEASURE
        if notation.keeps_measure_separator if is_measure else notation.keeps_bare_separator:
            decimal_separator = _get_decimal_separator(quantity)
        fraction = decimal_separator + groups.pop()
    if fraction and len(groups) > 1 and group_separator == decimal_separator:
        return quantity.numeral
    numeral = (group_separator.join(groups) or "0") + fraction
    if quantity.unit and parse_numeral(numeral, language_code) != quantity.values:
        # The corpus departs from CLDR, and a reader could take `1,200 kg` for 1.2 kg.
        numeral = "".join(groups) + fraction.replace(decimal_separator, separators.decimal)
    return numeral


def _replace_numeral(
    text: str, quantity: Quantity, numeral: str, language_code: str
) -> Iterator[_TextEdit]:
    """Yield the edits that give `quantity` the new `numeral`, and move its currency to match."""
    if numeral == quantity.numeral:
        return
    unit = quantity.unit
    if unit and unit.end <= quantity.numeral_start and "currency" in get_dimensions(unit.unit_ids):
        if is_currency_prefixed(language_code):
            numeral = "".join(numeral.split())  # `$1 299` would start with the variable `$1`.
        else:
            yield _TextEdit(unit.start, len(text[: quantity.numeral_start].rstrip("-−")), "")
            yield _TextEdit(quantity.end, quantity.end, f"\xa0{text[unit.start : unit.end]}")
    yield _TextEdit(quantity.numeral_start, quantity.numeral_end, numeral)


def _restore_symbol_case(
    source_text: str, source: Quantity, target_text: str, target: Quantity
) -> Iterator[_TextEdit]:
    """Yield an edit if `target` has the unit symbol of `source` in another case, as `°f`."""
    if source.unit and source.unit.is_symbol and target.unit:
        symbol = source_text[source.unit.start : source.unit.end]
        if target_text[target.unit.start : target.unit.end] == symbol.lower():
            yield _TextEdit(target.unit.start, target.unit.end, symbol)


def _translate_unit_names(
    source_text: str, source: Quantity, target_text: str, target: Quantity, language_code: str
) -> Iterator[_TextEdit]:
    """Yield an edit for the scale word and the unit name of `source` that follow `target` as is."""
    shift = target.numeral_end - source.numeral_end
    for unit, values in ((source.scale, source.values), (source.unit, source.scaled_values)):
        if not (unit and unit.has_translatable_name):
            continue
        copied_pattern = re.compile(rf"{re.escape(source_text[source.numeral_end : unit.end])}\b")
        (unit_id,) = unit.unit_ids
        name = get_unit_name(unit_id, min(values), language_code)
        if name and copied_pattern.match(target_text, target.numeral_end):
            yield _TextEdit(unit.start + shift, unit.end + shift, name)
