"""The segments of XLIFF 1.2 and 2 units, and their workflow states.

A *unit* is a `<trans-unit>` in XLIFF 1.2, or a `<segment>` in XLIFF 2. It is one segment, unless
`<mrk>` markers divide it. Trados keeps the state of each marked segment in an `<sdl:seg>` element.
"""

from collections.abc import Iterator
from typing import NamedTuple

from smtmwe.formats.xml import XmlElement, get_inner_text, get_local_name
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.line_wrapping import unwrap_lines

MACHINE_TRANSLATION_SUBSTATE = "smtmwe:mt"
"""The `subState` of an XLIFF 2 segment that smtmwe has filled."""
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_NEW_STATES = ("new", "needs-translation", "initial")
_REVIEWED_STATES = ("final", "signed-off", "reviewed")
_LOCKED_VALUES = ("true", "1", "locked")
_MEMOQ_UNCONFIRMED_STATES = ("MachineTranslated", "PreTranslated")
_SUGGESTION_QUALIFIERS = ("mt-suggestion", "tm-suggestion")
_LEVERAGED_QUALIFIERS = ("leveraged-mt", "fuzzy-match")
_TRADOS_CONFIRMED_STATES = ("Translated", "ApprovedTranslation", "ApprovedSignOff")
"""The values of Trados' `conf` attribute for a segment that a person has confirmed."""


class XliffSegment(NamedTuple):
    """A whole unit, or one marked segment of it."""

    unit: XmlElement
    source: XmlElement
    target: XmlElement | None
    attributes: dict[str, str]
    """The attributes of its target, unit and their ancestors, by local name. The innermost wins."""

    @property
    def has_target_text(self) -> bool:
        """Whether its target has text other than whitespace and inline codes."""
        return bool(get_inner_text(self.target).strip())

    @property
    def is_source_copy(self) -> bool:
        """Whether its target has the same text as its source."""
        return get_inner_text(self.source).strip() == get_inner_text(self.target).strip()

    @property
    def is_locked(self) -> bool:
        """Whether it is locked, or marked as not to be translated."""
        attributes = self.attributes
        return attributes.get("translate") == "no" or attributes.get("locked") in _LOCKED_VALUES

    @property
    def needs_translation(self) -> bool:
        """Whether it should be filled: its target is empty, or a new copy of the source."""
        state = self.attributes.get("state")
        if self.is_locked or state in _REVIEWED_STATES:
            return False
        if not get_inner_text(self.source).strip():
            is_target_empty = not (self.has_target_text or _has_inline_codes(self.target))
            return is_target_empty and _has_inline_codes(self.source)
        is_new_in_trados = (
            self.attributes.get("origin") == "source"
            and self.attributes.get("conf") not in _TRADOS_CONFIRMED_STATES
        )
        is_new = state in _NEW_STATES or is_new_in_trados
        return not self.has_target_text or (is_new and self.is_source_copy)

    @property
    def skip_reason(self) -> str:
        """Why its target must not be used as training data, or "" if it may be."""
        attributes = self.attributes
        state = attributes.get("state", "")
        if attributes.get("translate") == "no":
            return "a mark not to translate"
        is_reviewed = state in _REVIEWED_STATES or attributes.get("approved") == "yes"
        if is_reviewed or not self.has_target_text:
            return ""
        qualifier = None if state == "translated" else attributes.get("state-qualifier")
        if (
            attributes.get("subState") == MACHINE_TRANSLATION_SUBSTATE
            or qualifier in _SUGGESTION_QUALIFIERS
        ):
            return "an unreviewed machine translation"
        has_trados_state = "conf" in attributes
        if (
            state in _NEW_STATES
            or state.startswith("needs-")
            or qualifier in _LEVERAGED_QUALIFIERS
            or attributes.get("confirmed") == "0"
            or attributes.get("status") in _MEMOQ_UNCONFIRMED_STATES
            or (has_trados_state and attributes["conf"] not in _TRADOS_CONFIRMED_STATES)
        ):
            return "an unconfirmed translation"
        if not state and not has_trados_state and self.is_source_copy:
            return "a copy of the source"
        return ""

    def unwrap_text(self, text: str) -> str:
        """Return `text`, its source or target, with lines joined unless space is preserved."""
        elements = [self.source, *self.source.iterancestors()]
        space_modes = filter(None, (element.get(_XML_SPACE) for element in elements))
        return text if next(space_modes, "default") == "preserve" else unwrap_lines(text)

    def get_language_pair(self, default_source: str, default_target: str) -> LanguagePair:
        """Return its declared language codes, or `default_source` and `default_target`."""
        attributes = self.attributes
        return LanguagePair(
            attributes.get("source-language") or attributes.get("srcLang") or default_source,
            attributes.get("target-language") or attributes.get("trgLang") or default_target,
        )


def iterate_segments(unit: XmlElement, include_overrides: bool = False) -> Iterator[XliffSegment]:
    """Yield the segments of `unit`.

    If `include_overrides` is set, the segments of a unit with `translate="no"` are its markers with
    `translate="yes"`.
    """
    source = get_unit_source(unit)
    if source is None:
        return
    target = unit.find("{*}target")
    attributes = _collect_attributes(unit, target)
    is_translatable = attributes.get("translate") != "no"
    if include_overrides and not is_translatable:
        markers = [marker for marker in source.iter("{*}mrk") if marker.get("translate") == "yes"]
    else:
        markers = find_segment_markers(source)
    has_unsegmented_target = get_inner_text(target).strip() and not find_segment_markers(target)
    if not markers or (is_translatable and has_unsegmented_target):
        yield XliffSegment(unit, source, target, attributes)
        return
    for marker in markers:
        marker_attributes = dict(attributes)
        trados_state = next(iterate_trados_states(unit, marker), None)
        if trados_state is not None:
            marker_attributes["conf"] = ""  # Without this attribute, a segment is unconfirmed.
            marker_attributes.update(trados_state.attrib)
        marker_attributes["translate"] = marker.get("translate", attributes.get("translate", ""))
        yield XliffSegment(unit, marker, find_target_marker(marker, target), marker_attributes)


def get_unit_source(unit: XmlElement) -> XmlElement:
    """Return the `<seg-source>` of `unit`, else its `<source>`, else None."""
    segmented_source = unit.find("{*}seg-source")
    return unit.find("{*}source") if segmented_source is None else segmented_source


def find_segment_markers(element: XmlElement) -> list[XmlElement]:
    """Return the `<mrk mtype="seg">` descendants of `element`, a source or target."""
    return [marker for marker in element.iter("{*}mrk") if marker.get("mtype") == "seg"]


def find_target_marker(source_marker: XmlElement, target: XmlElement | None) -> XmlElement | None:
    """Return the `<mrk>` in `target` that has the id of `source_marker`, or None."""
    if target is None:
        return None
    id_attribute = "mid" if "mid" in source_marker.attrib else "id"
    marker_id = source_marker.get(id_attribute)
    markers = (marker for marker in target.iter("{*}mrk") if marker.get(id_attribute) == marker_id)
    return next(markers, None)


def iterate_trados_states(unit: XmlElement, source_marker: XmlElement) -> Iterator[XmlElement]:
    """Yield the `<sdl:seg>` elements of `unit` that hold the state of `source_marker`."""
    for element in unit.iter("{*}seg"):
        if element.get("id") == source_marker.get("mid"):
            yield element


def _has_inline_codes(element: XmlElement | None) -> bool:
    """Whether `element` has a descendant that is not a marker."""
    return element is not None and any(
        get_local_name(descendant) != "mrk" for descendant in element.iterdescendants("{*}*")
    )


def _collect_attributes(unit: XmlElement, target: XmlElement | None) -> dict[str, str]:
    elements = [*reversed(list(unit.iterancestors())), unit]
    if target is not None:
        elements.append(target)
    return {
        name.rpartition("}")[2]: value for element in elements for name, value in element.items()
    }
