"""Conversion between the inline elements of XLIFF or TMX and tags and placeholders in a string."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from lxml import etree

from smtmwe.formats.messages import Message
from smtmwe.formats.native_codes import PLACEHOLDER_ELEMENTS, NativeCodeKind, classify_placeholder
from smtmwe.formats.xml import XmlElement, get_local_name, is_line_break, sanitize_xml_text

_CONTAINER_ELEMENTS = {"g", "mrk", "pc"}
"""Inline elements whose content is text."""
_PAIR_ATTRIBUTE_BY_START_ELEMENT = {"bpt": "rid", "bx": "rid", "sc": "id", "sm": "id"}
"""Elements that start a pair, with the attribute that identifies the pair."""
_PAIR_ATTRIBUTE_BY_END_ELEMENT = {"ept": "rid", "ex": "rid", "ec": "startRef", "em": "startRef"}
"""Elements that end a pair, with the attribute that identifies the pair."""
_ID_ATTRIBUTES = ("rid", "startRef", "i", "id", "x")
"""The attributes that identify an inline element in XLIFF or TMX, in order of precedence."""


class XliffInlineContent:
    """The content of a source element as a message, and the means to convert a translation back.

    Each inline element becomes a generated tag: `<g01>` and `</g01>` for a container or a pair,
    `<br n="g01"/>` for a line break or a block tag, `<g01/>` for another empty tag, the opaque tag
    `[X01X]` for a placeholder whose native code is unknown, and `{g01}` for anything else.

    Attributes:
        message: The text with the generated tags.
    """

    def __init__(self, source: XmlElement) -> None:
        source_text = "".join(source.itertext())
        self._number_prefix = "0"
        # No text must look like a generated tag.
        while re.search(f"[gX]{self._number_prefix}", source_text):
            self._number_prefix += "0"
        self._elements_by_tag: dict[str, list[XmlElement]] = {}
        """The elements that each generated tag replaces. A container's closing tag has none."""
        self._container_tags: set[str] = set()
        """The generated opening tags of containers."""
        self._name_by_open_pair_id: dict[str, str] = {}
        """The generated name of each pair whose end element is still to come."""
        self._open_names_by_native_tag: dict[str, list[str]] = defaultdict(list)
        """The generated names of the unclosed placeholders that stand for each native tag."""
        self.message = Message(
            self._flatten_element(source), has_fixed_code_order=_has_fixed_code_order(source)
        )

    def write_translation(self, translation: str, target: XmlElement) -> bool:
        """Replace the content of `target` by `translation`, with its tags converted to elements.

        Return False, and change nothing, if a generated tag is missing, repeated or badly nested.
        """
        number = rf"{self._number_prefix}\d+"
        tag_pattern = rf'(</?g{number}/?>|<br n="g{number}"/>|\{{g{number}\}}|\[X{number}X\])'
        leading_text, *pieces = re.split(tag_pattern, sanitize_xml_text(translation))
        tags = pieces[::2]
        following_texts = pieces[1::2]
        if sorted(tags) != sorted(self._elements_by_tag) or not self._is_well_nested(tags):
            return False
        del target[:]
        target.text = leading_text
        parent = target
        for tag, following_text in zip(tags, following_texts, strict=True):
            elements = self._elements_by_tag[tag]
            if not elements:  # The closing tag of a container.
                parent.tail = following_text
                parent = parent.getparent()
            elif tag in self._container_tags:
                parent = etree.SubElement(parent, elements[0].tag, elements[0].attrib)
                parent.text = following_text
            else:
                parent.extend(map(copy.deepcopy, elements))
                parent[-1].tail = following_text
        return True

    def _is_well_nested(self, tags: list[str]) -> bool:
        """Return whether each closing tag of a container matches the innermost open one."""
        expected_closing_tags = []
        for tag in tags:
            is_closing_tag = not self._elements_by_tag[tag]
            if tag in self._container_tags:
                expected_closing_tags.append(f"</{tag[1:]}")
            elif is_closing_tag:
                if expected_closing_tags[-1:] != [tag]:
                    return False
                expected_closing_tags.pop()
        return True

    def _flatten_element(self, element: XmlElement) -> str:
        """Return the content of `element` with generated tags, and record what they replace."""
        text = element.text or ""
        children = iter(element)
        for child in children:
            name = f"g{self._number_prefix}{len(self._elements_by_tag)}"
            elements = [child]
            if get_local_name(child) in _CONTAINER_ELEMENTS and _is_translatable(child):
                self._elements_by_tag[f"<{name}>"] = elements
                self._container_tags.add(f"<{name}>")
                text += f"<{name}>{self._flatten_element(child)}</{name}>"
                self._elements_by_tag[f"</{name}>"] = []
            else:
                if get_local_name(child) == "sm" and not _is_translatable(child):
                    elements += _iterate_until_end_marker(child, children)
                tag = self._generate_tag(name, elements)
                self._elements_by_tag[tag] = elements
                text += tag
            text += elements[-1].tail or ""
        return str(text)

    def _generate_tag(self, name: str, elements: list[XmlElement]) -> str:
        """Return the tag for `elements`, which have no translatable text.

        The end of a pair reuses the name of its start. Any other element gets `name`.
        """
        element = elements[0]
        local_name = get_local_name(element)
        if local_name in _PAIR_ATTRIBUTE_BY_START_ELEMENT and len(elements) == 1:
            pair_id = element.get(_PAIR_ATTRIBUTE_BY_START_ELEMENT[local_name]) or element.get("id")
            self._name_by_open_pair_id[pair_id] = name
            return f"<{name}>"
        if local_name in _PAIR_ATTRIBUTE_BY_END_ELEMENT:
            pair_id = element.get(_PAIR_ATTRIBUTE_BY_END_ELEMENT[local_name]) or element.get("id")
            return f"</{self._name_by_open_pair_id.pop(pair_id, name)}>"
        if local_name == "it":  # An isolated tag, whose counterpart is in another segment.
            return f"<{name}>"
        if is_line_break(element):
            return f'<br n="{name}"/>'
        if local_name in PLACEHOLDER_ELEMENTS:
            return self._generate_placeholder_tag(name, element)
        return f"{{{name}}}"

    def _generate_placeholder_tag(self, name: str, element: XmlElement) -> str:
        """Return the tag for an `<x>` or a `<ph>`, which behaves as its native code would."""
        code = classify_placeholder(element)
        open_names = self._open_names_by_native_tag[code.tag_name]
        match code.kind:
            case NativeCodeKind.OPENING_TAG:
                open_names.append(name)
                return f"<{name}>"
            case NativeCodeKind.CLOSING_TAG:
                return f"</{open_names.pop() if open_names else name}>"
            case NativeCodeKind.EMPTY_TAG:
                return f"<{name}/>"
            case NativeCodeKind.BLOCK_TAG:
                return f'<br n="{name}"/>'
            case NativeCodeKind.UNKNOWN:
                return f"[X{name.removeprefix('g')}X]"
            case _:
                return f"{{{name}}}"


def _has_fixed_code_order(source: XmlElement) -> bool:
    """Whether `source` forbids reordering, or has several variables such as `%s`."""
    if any(element.get("canReorder") in ("no", "firstNo") for element in source.iter("{*}*")):
        return True
    kinds = [classify_placeholder(element).kind for element in _iterate_placeholders(source)]
    return kinds.count(NativeCodeKind.POSITIONAL_VARIABLE) > 1


def _iterate_placeholders(element: XmlElement) -> Iterator[XmlElement]:
    yield from element.iter(*(f"{{*}}{name}" for name in PLACEHOLDER_ELEMENTS))


def _is_translatable(element: XmlElement) -> bool:
    return bool(element.get("translate") != "no" and element.get("mtype") != "protected")


def _iterate_until_end_marker(
    start_marker: XmlElement, siblings: Iterator[XmlElement]
) -> Iterator[XmlElement]:
    """Consume and yield `siblings` up to and including the `<em>` that ends `start_marker`."""
    for sibling in siblings:
        yield sibling
        if sibling.get("startRef") == start_marker.get("id"):
            return


def render_native_pairs(source: XmlElement) -> dict[str, str]:
    """Return a tag for each `<x>` and `<ph>` of `source` that opens or closes a pair, by its ID."""
    tags_by_id = {}
    for element in _iterate_placeholders(source):
        code = classify_placeholder(element)
        element_id = _get_element_id(element)
        if element_id and code.kind is NativeCodeKind.OPENING_TAG:
            tags_by_id[element_id] = f'<{code.tag_name} id="{element_id}">'
        elif element_id and code.kind is NativeCodeKind.CLOSING_TAG:
            tags_by_id[element_id] = f"</{code.tag_name}>"
    return tags_by_id


def render_tagged_text(element: XmlElement, native_tags: Mapping[str, str] | None = None) -> str:
    """Return the XLIFF or TMX segment `element` as text with a tag for each inline code.

    Tags are named after ids, so the same element has the same tag in the source and the target.
    Markers (`<mrk>`, `<sm>` and `<em>`) are annotations, and get no tag. `native_tags` is the
    result of `render_native_pairs` for the source.
    """
    text = element.text or ""
    for child in element:
        local_name = get_local_name(child)
        element_id = _get_element_id(child)
        if local_name in ("g", "pc", "hi"):
            text += f"<g{element_id}>{render_tagged_text(child, native_tags)}</g{element_id}>"
        elif local_name == "mrk":
            text += render_tagged_text(child, native_tags)
        elif local_name in ("bpt", "bx", "sc"):
            text += f"<g{element_id}>"
        elif local_name in ("ept", "ex", "ec"):
            text += f"</g{element_id}>"
        elif local_name in PLACEHOLDER_ELEMENTS and native_tags and element_id in native_tags:
            text += native_tags[element_id]
        elif local_name in ("x", "ph", "it", "ut"):
            text += f"<x{element_id}/>"
        text += child.tail or ""
    return str(text)


def _get_element_id(element: XmlElement) -> str:
    ids = filter(None, map(element.get, _ID_ATTRIBUTES))
    return re.sub(r"\W", "", next(ids, ""))
