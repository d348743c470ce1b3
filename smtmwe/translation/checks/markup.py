"""Checks of tags, brackets, quotation marks and accelerators."""

import re
from collections import Counter
from collections.abc import Iterator

from smtmwe.text.inline_codes import TAG_KIND
from smtmwe.translation.checks.base import Check, CheckContext, CheckIssue, describe_changes
from smtmwe.translation.checks.localized_codes import are_localized_links
from smtmwe.translation.masking.accelerators import find_marker_offsets
from smtmwe.translation.masking.markup import ParsedMarkup
from smtmwe.translation.masking.opaque_tags import OPAQUE_TAG_PATTERN

_UNAMBIGUOUS_TAG_PATTERN = re.compile(r"^(?:<|&lt;|\[)/|/>$|=|^<!|[{}]")
"""A tag that cannot be text in angle brackets, as `<unknown>` can."""
_IGNORED_TAG_TEXT_PATTERN = re.compile(r"""\s*\b(?:title|alt)=("[^"]*"|'[^']*')|\s+(?=/?>)""")
"""Translatable attributes, and whitespace before the end of a tag."""
_ATTRIBUTE_NAME_PATTERN = re.compile(r"(?<=\s)[A-Za-z-]{1,80}(?==)")
_VOID_TAG_PATTERN = re.compile(r"<(br|hr)\s?/?>")
"""HTML allows these with or without the slash."""
_LINK_TITLE_PATTERN = re.compile(r"""\s+["'].*["'](?=\)$)""")
_DELIMITER_PATTERN = re.compile(
    r'\(\w{0,4}\)|\[\s*\]|""|(?<!\S)\w{1,3}\)'
    r'|["“„«»「]\s?\0+\s?["“”«»」]|\(\0+\)|(?<=X)»X{1,80}«'
    r'|(?P<delimiter>[()\[\]"“”„«»「」])'
)
"""Its first alternatives skip delimiters that need no parsed pair: `(s)`, `[]`, `""`, `a)`, and
those around a tag alone, as in `«<br/>»`, whose characters are blanked with NUL, or around
the second of two variables, as in `%s»%s«`, which are blanked with X."""


class AcceleratorCheck(Check):
    """If the source has an accelerator, the translation must have exactly one."""

    id = "accelerator"

    def find_problems(self, context: CheckContext) -> Iterator[str]:
        """Yield the number of markers in the translation of `context`, unless it is one."""
        if not context.accelerator:
            return
        marker = context.accelerator.marker
        offsets = find_marker_offsets(context.target_with_accelerator, marker, context.source)
        if len(offsets) != 1:
            yield f"{len(offsets)} of {marker} in place of one"


class TagCheck(Check):
    """A translation must have each tag of its source, properly nested, and no other."""

    id = "tag"
    needs_markup = True

    def find_problems(self, context: CheckContext) -> Iterator[str | CheckIssue]:
        """Yield the tags of `context` that were lost or added. A tag may be repeated."""
        if "[X" in context.source:
            yield from _find_opaque_tag_problems(context)
        source_tags = _count_tags(context.source, context.source_markup)
        target_tags = _count_tags(context.target, context.target_markup)
        _discard_equivalent_void_tags(context, source_tags, target_tags)
        if source_tags or target_tags:
            lost_tags = list((source_tags - target_tags).elements())
            added_tags = [tag for tag in target_tags if tag not in source_tags]
            if lost_tags or added_tags:
                detail = describe_changes(lost_tags, added_tags)
                is_localized = are_localized_links(lost_tags, added_tags)
                yield self.build_warning(detail) if is_localized else detail


class PairCheck(Check):
    """Brackets and double quotation marks must be paired, if they are in the source."""

    id = "pair"
    needs_markup = True

    def find_problems(self, context: CheckContext) -> Iterator[str]:
        """Yield the unpaired delimiters in the translation of `context`."""
        delimiters = _find_unpaired_delimiters(context.target_markup)
        if "″" in context.source:  # An inch sign, which a translation may write as `"`.
            delimiters = [delimiter for delimiter in delimiters if delimiter != '"']
        if delimiters and not _find_unpaired_delimiters(context.source_markup):
            yield f"{' '.join(delimiters)} has no partner"


def _count_tags(text: str, markup: ParsedMarkup) -> Counter[str]:
    """Count the pairs of tags that enclose text, as `<b>…`, and the unpaired tags.

    A Markdown link or image is counted with its destination. Opaque tags are not counted.
    """
    counts = Counter[str]()
    for token in markup.tokens:
        if token.kind != TAG_KIND or OPAQUE_TAG_PATTERN.match(text, token.start):
            continue
        tag = _IGNORED_TAG_TEXT_PATTERN.sub("", text[token.start : token.end])
        tag = _ATTRIBUTE_NAME_PATTERN.sub(lambda match: match[0].lower(), tag)
        if tag.startswith("<?"):  # A quoted processing instruction may be abbreviated.
            tag = tag.replace("…", "...")
        if token.partner and token.is_opening:
            closing = text[token.partner.start : token.partner.end]
            destination = _LINK_TITLE_PATTERN.sub("", closing) if closing[0] == "]" else ""
            counts[tag.replace("'", '"') + "…" + destination] += 1
        elif not token.partner and _UNAMBIGUOUS_TAG_PATTERN.search(tag):
            counts[tag] += 1
    return counts


def _discard_equivalent_void_tags(
    context: CheckContext, source_tags: Counter[str], target_tags: Counter[str]
) -> None:
    """Remove `<br/>` from both counters if the target has as many, with or without the slash."""
    source_counts = Counter(_VOID_TAG_PATTERN.findall(context.source))
    target_counts = Counter(_VOID_TAG_PATTERN.findall(context.target))
    for name, source_count in source_counts.items():
        if target_counts[name] >= source_count:
            del source_tags[f"<{name}/>"], target_tags[f"<{name}/>"]


def _find_opaque_tag_problems(context: CheckContext) -> Iterator[str]:
    """Yield the opaque tags that were lost, added or reordered, or that no longer enclose text."""
    source_tags = OPAQUE_TAG_PATTERN.findall(context.source)
    target_tags = OPAQUE_TAG_PATTERN.findall(context.target)
    lost_tags = list((Counter(source_tags) - Counter(target_tags)).elements())
    added_tags = list((Counter(target_tags) - Counter(source_tags)).elements())
    if lost_tags or added_tags:
        yield describe_changes(lost_tags, added_tags)
    elif source_tags != target_tags:
        yield f"the order {' '.join(source_tags)} has changed to {' '.join(target_tags)}"
    else:
        unspaced_source = "".join(context.source.split())
        unspaced_target = "".join(context.target.split())
        for token in context.source_markup.tokens:
            if not (token.partner and OPAQUE_TAG_PATTERN.match(context.source, token.start)):
                continue
            opening = context.source[token.start : token.end]
            empty_pair = opening + context.source[token.partner.start : token.partner.end]
            if empty_pair in unspaced_target and empty_pair not in unspaced_source:
                yield f"{empty_pair} encloses no text"


def _find_unpaired_delimiters(markup: ParsedMarkup) -> list[str]:
    token_offsets = {token.start for token in markup.tokens}
    return [
        match["delimiter"]
        for match in _DELIMITER_PATTERN.finditer(markup.blanked_text)
        if match["delimiter"] and match.start() not in token_offsets
    ]
