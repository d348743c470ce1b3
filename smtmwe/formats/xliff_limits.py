"""The length limits of XLIFF: `maxwidth` and `maxbytes` in 1.2, and the size module of 2."""

import re

from smtmwe.formats.messages import LengthLimit
from smtmwe.formats.xliff_segments import XliffSegment
from smtmwe.formats.xml import get_inner_text

_CHARACTER_UNITS = ("char", "glyph", "col")
_BYTE_UNIT = "byte"
_MAXIMUM_PATTERN = re.compile(r"(?:[0-9]+,)?([0-9]{1,9})")
"""A maximum, or a minimum and a maximum."""


def get_length_limits(segment: XliffSegment) -> tuple[LengthLimit, ...]:
    """Return the limits on the translation of `segment`, in characters or bytes.

    The segments of one unit share its limits in proportion to the lengths of their sources.
    """
    is_in_bytes_by_attribute = {"maxbytes": True, "sizeRestriction": False}
    size_unit = _get_size_unit(segment)
    if size_unit in (*_CHARACTER_UNITS, _BYTE_UNIT):
        is_in_bytes_by_attribute["maxwidth"] = size_unit == _BYTE_UNIT
    limits = []
    for attribute, is_in_bytes in is_in_bytes_by_attribute.items():
        if match := _MAXIMUM_PATTERN.fullmatch(segment.attributes.get(attribute, "")):
            max_length = int(int(match[1]) * _compute_source_share(segment))
            limits.append(LengthLimit(max_length, is_in_bytes))
    return tuple(limits)


def describe_unmeasurable_limits(segment: XliffSegment) -> list[str]:
    """Return a warning if `segment` has a `maxwidth` in a unit that depends on the font."""
    size_unit = _get_size_unit(segment)
    max_width = segment.attributes.get("maxwidth")
    if max_width is None or size_unit in (*_CHARACTER_UNITS, _BYTE_UNIT):
        return []
    return [f'maxwidth="{max_width}" is not checked, because size-unit is "{size_unit}"']


def _get_size_unit(segment: XliffSegment) -> str:
    """The standard's default is `pixel`, but the tools that omit the unit count characters."""
    return segment.attributes.get("size-unit", "char")


def _compute_source_share(segment: XliffSegment) -> float:
    """Return the length of the source of `segment`, as a fraction of its whole unit's source."""
    xliff_2_unit = next(segment.unit.iterancestors("{*}unit"), None)
    if xliff_2_unit is None:
        sources = segment.unit.findall("{*}source")
    else:
        sources = xliff_2_unit.findall("{*}*/{*}source")
    unit_length = sum(len(get_inner_text(source)) for source in sources)
    return min(len(get_inner_text(segment.source)) / unit_length, 1) if unit_length else 1
