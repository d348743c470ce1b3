"""Parsing XML. External entities are never loaded, and libxml2 limits depth and expansion."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from lxml import etree

from smtmwe.errors import UserError
from smtmwe.storage.files import InputFile

type XmlElement = Any


XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_NATIVE_CODE_ELEMENTS = {"bpt", "ept", "it", "ph", "ut"}
"""Inline elements whose content is the original file's markup, not text."""
_ILLEGAL_CODE_POINTS = {*range(32), 0xFFFE, 0xFFFF} - set(map(ord, "\t\n\r"))
_SANITIZE_TABLE = dict.fromkeys(_ILLEGAL_CODE_POINTS, "\ufffd")


@contextmanager
def _open_xml_stream(file: InputFile) -> Iterator[BinaryIO]:
    """Open `file`, and convert an XML syntax error inside the block to a UserError."""
    try:
        with file.open_stream() as stream:
            yield stream
    except etree.XMLSyntaxError as error:
        raise UserError(f"{file.name}, line {error.lineno}: not valid XML: {error.msg}") from None


def iterate_elements(file: InputFile, *local_names: str) -> Iterator[XmlElement]:
    """Stream each element of `file` that has one of `local_names`, in any namespace.

    An element and its preceding siblings are freed when the next element is requested.
    """
    with _open_xml_stream(file) as stream:
        for _, element in etree.iterparse(
            stream,
            tag=[f"{{*}}{local_name}" for local_name in local_names],
            resolve_entities="internal",
            remove_comments=True,
            remove_pis=True,
        ):
            yield element
            element.clear(keep_tail=True)
            while element.getprevious() is not None and element.getparent() is not None:
                del element.getparent()[0]


def parse_xml_tree(file: InputFile) -> XmlElement:
    """Return the tree of `file` with its comments and CDATA, so that it can be written back."""
    with _open_xml_stream(file) as stream:
        return etree.parse(stream, etree.XMLParser(resolve_entities="internal", strip_cdata=False))


def get_inner_text(element: XmlElement | None) -> str:
    """Return the text of the segment `element` without inline codes, or "" for None.

    A line break element becomes a space.
    """
    if element is None or not isinstance(element.tag, str):  # The tag of a comment is a function.
        return ""
    if is_line_break(element):
        return " "
    if get_local_name(element) in _NATIVE_CODE_ELEMENTS:
        return ""
    return (element.text or "") + "".join(
        get_inner_text(child) + (child.tail or "") for child in element
    )


def is_line_break(element: XmlElement) -> bool:
    """Return whether `element`, an inline element of XLIFF or TMX, represents a line break."""
    types = {element.get(attribute) for attribute in ("ctype", "type", "subType")}
    return not types.isdisjoint(["lb", "xlf:lb"]) or element.get("hex") in ("000A", "000a")


def get_local_name(element: XmlElement) -> str:
    """Return the tag name of `element` without its namespace."""
    return str(element.tag).rpartition("}")[2]


def sanitize_xml_text(text: str) -> str:
    """Return `text` with U+FFFD for each character that XML forbids, even as an entity."""
    return text.translate(_SANITIZE_TABLE)
