"""Reading the translations of XLIFF 1.2 and 2 files, and filling their untranslated segments.

In every public function, `source` and `target` are language codes.
"""

import codecs
import copy
import re
from collections.abc import Iterable, Iterator

from lxml import etree

from smtmwe.errors import LanguageMismatchError, UserError
from smtmwe.formats.conventions import apply_conventions, infer_conventions
from smtmwe.formats.inline_elements import (
    XliffInlineContent,
    render_native_pairs,
    render_tagged_text,
)
from smtmwe.formats.messages import (
    DocumentTranslation,
    FileConventions,
    Message,
    SegmentPair,
    TranslateCallback,
    TranslationUnit,
)
from smtmwe.formats.xliff_limits import describe_unmeasurable_limits, get_length_limits
from smtmwe.formats.xliff_segments import (
    MACHINE_TRANSLATION_SUBSTATE,
    XliffSegment,
    find_segment_markers,
    find_target_marker,
    get_unit_source,
    iterate_segments,
    iterate_trados_states,
)
from smtmwe.formats.xml import (
    XmlElement,
    get_inner_text,
    get_local_name,
    iterate_elements,
    parse_xml_tree,
)
from smtmwe.storage.files import InputFile
from smtmwe.text.languages import (
    are_languages_compatible,
    format_language_code,
    is_same_language,
    select_by_language_pair,
)

XLIFF_SUFFIXES = (".xlf", ".xliff", ".sdlxliff", ".mxliff", ".mqxliff")
_XLIFF_1_UNIT = "trans-unit"
_XLIFF_2_UNIT = "segment"
_UNIT_ELEMENTS = (_XLIFF_1_UNIT, _XLIFF_2_UNIT)
_MEMOQ_STATUS = "{MQXliff}status"
_ENCODING_BY_BOM = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_PROLOG_PATTERN = re.compile(r"\ufeff?(<\?xml\s.*?\?>\s*)?", re.DOTALL)
"""The byte order mark and the XML declaration, both optional."""


def read_xliff_pairs(file: InputFile, source: str, target: str) -> Iterator[tuple[str, str] | str]:
    """Yield each (source, target) pair of `file`, or the reason why a segment is skipped.

    The sides are selected by language, and one that `file` does not have is empty.
    """
    for unit in iterate_elements(file, *_UNIT_ELEMENTS):
        document_name = _get_document_name(unit)
        for segment in iterate_segments(unit):
            language_pair = segment.get_language_pair(source, target)
            skip_reason = segment.skip_reason
            # Between two varieties of a language, a copy of the source is a valid translation.
            if skip_reason and not (segment.is_source_copy and is_same_language(*language_pair)):
                yield skip_reason
                continue
            text_by_language = {
                language_pair.source: segment.unwrap_text(get_inner_text(segment.source)),
                language_pair.target: segment.unwrap_text(get_inner_text(segment.target)),
            }
            source_text, target_text = select_by_language_pair(text_by_language, source, target)
            yield SegmentPair.from_texts(source_text or "", target_text or "", document_name)


def read_xliff_units(file: InputFile, source: str, target: str) -> Iterator[TranslationUnit]:
    """Yield every translated, unlocked segment of `file`, which is from `source` to `target`."""
    conventions = _infer_file_conventions(iterate_elements(file, *_UNIT_ELEMENTS))
    for unit in iterate_elements(file, *_UNIT_ELEMENTS):
        for segment in iterate_segments(unit):
            _check_languages(file, segment, source, target)
            if segment.has_target_text and not (segment.needs_translation or segment.is_locked):
                native_tags = render_native_pairs(segment.source)
                message = Message(render_tagged_text(segment.source, native_tags))
                yield TranslationUnit(
                    line_number=segment.source.sourceline,
                    source=_complete_message(message, segment, conventions),
                    target=segment.unwrap_text(render_tagged_text(segment.target, native_tags)),
                )


def fill_xliff(
    file: InputFile, source: str, target: str, translate: TranslateCallback
) -> tuple[bytes, list[DocumentTranslation | None]]:
    """Fill the untranslated segments of `file`, from `source` to `target`, with `translate`.

    Return the new file, in which they are marked for review, and for each untranslated segment its
    result, or None if it stays untranslated.
    """
    tree = parse_xml_tree(file)
    root = tree.getroot()
    if get_local_name(root) != "xliff":
        raise UserError(f"{file.name} is not XLIFF: its root element must be <xliff>.")
    units = list(tree.iter(*(f"{{*}}{name}" for name in _UNIT_ELEMENTS)))
    conventions = _infer_file_conventions(units)
    segments = []
    for unit in units:
        for segment in iterate_segments(unit, include_overrides=True):
            _check_languages(file, segment, source, target)
            if segment.needs_translation:
                segments.append(segment)
    contents = [XliffInlineContent(segment.source) for segment in segments]
    messages = [
        _complete_message(content.message, segment, conventions)
        for segment, content in zip(segments, contents, strict=True)
    ]
    results = translate(messages)
    written_results: list[DocumentTranslation | None] = []
    for segment, content, result in zip(segments, contents, results, strict=True):
        # Write to a scratch element first, so that a rejected translation creates no target.
        if result is None or not content.write_translation(result.text, etree.Element("scratch")):
            written_results.append(None)
            continue
        content.write_translation(result.text, _ensure_target_element(segment))
        issue_details = (*result.issue_details, *describe_unmeasurable_limits(segment))
        result = result._replace(issue_details=issue_details)
        _mark_for_review(segment, result)
        _add_notes(segment.unit, [*result.notes, *result.issue_notes])
        if _is_xliff_2(segment.unit) and not root.get("trgLang"):
            root.set("trgLang", format_language_code(target))
        written_results.append(result)
    return _serialize_tree(tree, file.read_bytes()), written_results


def _infer_file_conventions(units: Iterable[XmlElement]) -> FileConventions:
    return infer_conventions(get_inner_text(get_unit_source(unit)) for unit in units)


def _complete_message(
    message: Message, segment: XliffSegment, conventions: FileConventions
) -> Message:
    """Return `message` with `conventions`, and with the wrapping and limits of `segment`."""
    message = message._replace(
        text=segment.unwrap_text(message.text), length_limits=get_length_limits(segment)
    )
    return apply_conventions(message, conventions)


def _is_xliff_2(unit: XmlElement) -> bool:
    return get_local_name(unit) == _XLIFF_2_UNIT


def _get_document_name(unit: XmlElement) -> str:
    file_element = next(unit.iterancestors("{*}file"), None)
    if file_element is None:
        return ""
    return str(file_element.get("original") or file_element.get("id", ""))


def _check_languages(file: InputFile, segment: XliffSegment, source: str, target: str) -> None:
    declared = segment.get_language_pair(source, target)
    if not (
        is_same_language(declared.source, source)
        and are_languages_compatible(declared.target, target)
    ):
        raise LanguageMismatchError(
            f"{file.name} is from {declared.source} to {declared.target}, "
            f"not from {source} to {target}."
        )


def _ensure_target_element(segment: XliffSegment) -> XmlElement:
    """Return the `<target>` or `<mrk>` for the translation of `segment`, creating it if needed."""
    unit_source = get_unit_source(segment.unit)
    unit_target = segment.unit.find("{*}target")
    if unit_target is None:
        unit_target = _insert_target(segment.unit, unit_source)
    if segment.source is unit_source:
        return unit_target
    marker = find_target_marker(segment.source, unit_target)
    if marker is None and not get_inner_text(unit_target).strip():
        _copy_skeleton(unit_source, unit_target)
        marker = find_target_marker(segment.source, unit_target)
    if marker is None:
        marker = etree.SubElement(unit_target, segment.source.tag, segment.source.attrib)
    return marker


def _insert_target(unit: XmlElement, unit_source: XmlElement) -> XmlElement:
    """Insert an empty `<target>` after `unit_source`, with the same indentation, and return it."""
    previous_sibling = unit_source.getprevious()
    indentation = unit.text if previous_sibling is None else previous_sibling.tail
    unit_target = etree.SubElement(unit, etree.QName(etree.QName(unit_source).namespace, "target"))
    unit_target.tail = unit_source.tail
    unit_source.tail = indentation
    unit_source.addnext(unit_target)
    return unit_target


def _copy_skeleton(unit_source: XmlElement, unit_target: XmlElement) -> None:
    """Copy the content of `unit_source` to `unit_target`, with every segment marker emptied."""
    unit_target.text = unit_source.text
    unit_target[:] = list(map(copy.deepcopy, unit_source))
    for marker in find_segment_markers(unit_target):
        marker.text = None
        marker[:] = []


def _mark_for_review(segment: XliffSegment, result: DocumentTranslation) -> None:
    """Set the state of an unreviewed suggestion: on the unit in XLIFF 2, on the target in 1.2."""
    unit = segment.unit
    if _is_xliff_2(unit):
        unit.set("state", "translated")
        unit.set("subState", MACHINE_TRANSLATION_SUBSTATE)
    else:
        qualifier = "tm-suggestion" if result.is_from_memory else "mt-suggestion"
        unit_target = unit.find("{*}target")
        unit_target.set("state", "needs-review-translation")
        unit_target.set("state-qualifier", qualifier)
    if _MEMOQ_STATUS in unit.attrib:
        unit.set(_MEMOQ_STATUS, "PreTranslated" if result.is_from_memory else "MachineTranslated")
    for trados_state in iterate_trados_states(unit, segment.source):
        trados_state.set("conf", "Draft")
        trados_state.set("origin", "mt")


def _add_notes(unit: XmlElement, notes: list[str]) -> None:
    """Add a `<note>` for each of `notes`: to `unit` in XLIFF 1.2, to its parent's notes in 2."""
    if not notes:
        return
    namespace = etree.QName(unit).namespace
    container = unit.getparent().find("{*}notes") if _is_xliff_2(unit) else unit
    if container is None:
        container = etree.Element(etree.QName(namespace, "notes"))
        # `<notes>` must precede the segments, but follow elements of other namespaces.
        first_xliff_child = next(unit.getparent().iterchildren(f"{{{namespace or ''}}}*"))
        first_xliff_child.addprevious(container)
    for note in notes:
        etree.SubElement(container, etree.QName(namespace, "note")).text = note


def _serialize_tree(tree: XmlElement, original_content: bytes) -> bytes:
    """Serialize `tree` with the encoding, declaration and line endings of `original_content`."""
    encoding = _ENCODING_BY_BOM.get(original_content[:2], tree.docinfo.encoding)
    original_text = original_content.decode(encoding)
    prolog_match = _PROLOG_PATTERN.match(original_text)
    prolog = prolog_match[0] if prolog_match else ""
    body: str = etree.tostring(tree, encoding="unicode")
    if "\r\n" in original_text:
        body = body.replace("\n", "\r\n")
    trailing_whitespace = original_text[len(original_text.rstrip()) :]
    return (prolog + body + trailing_whitespace).encode(encoding, "xmlcharrefreplace")
