"""The name and function of a tag of XML, HTML, escaped XML (`&lt;b&gt;`), BBCode or a CAT tool."""

import re
from typing import NamedTuple

BLOCK_TAG_NAME_PATTERN = (
    r"(?i:p|br|hr|div|li|[uod]l|d[td]|h[1-6]|t[rdh]|table|body|html|qt|title|blockquote"
    r"|para|nl|item|list)\b(?![:.-])"
)
"""The name of an element that starts or ends a paragraph or a line."""
_BLOCK_TAG_PATTERN = re.compile(rf"(?:<|&lt;|\[)/?{BLOCK_TAG_NAME_PATTERN}|\[\*\]")
_TAG_NAME_PATTERN = re.compile(
    r"(?P<bracket><|&lt;|\[)(?P<slash>/?)(?P<name>[\w:.-]+)|\{(?P<brace_name>\w+)>"
)


class PairEnd(NamedTuple):
    """An opening or a closing tag."""

    name: str
    """In lowercase, after its opening bracket, so that `[/b]` does not close `<b>`."""
    is_closing: bool


def is_block_tag(tag: str) -> bool:
    """Return whether `tag` starts or ends a paragraph or a line."""
    return bool(_BLOCK_TAG_PATTERN.match(tag))


def parse_pair_end(tag: str) -> PairEnd | None:
    """Return the name and direction of `tag`, or None if it cannot be part of a pair."""
    match = _TAG_NAME_PATTERN.match(tag)
    if not match or tag.endswith(("/>", "/&gt;")):
        return None
    name = f"{match['bracket'] or '<'}{match['name'] or match['brace_name']}"
    return PairEnd(name.lower(), is_closing=bool(match["slash"]) or tag.endswith("}"))
