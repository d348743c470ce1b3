"""TermBase eXchange (TBX): a reader for versions 2 and 3, and a writer for version 2."""

from collections.abc import Iterable, Iterator, Sequence

from lxml.builder import E
from lxml.etree import tostring

from smtmwe.errors import UserError
from smtmwe.formats.spreadsheets import normalize_to_single_line, parse_fraction
from smtmwe.formats.xml import (
    XML_LANG,
    XmlElement,
    get_local_name,
    iterate_elements,
    sanitize_xml_text,
)
from smtmwe.storage.files import InputFile
from smtmwe.terms.termbase import (
    IDIOM_TAG,
    KEEP_MODE,
    Concept,
    ConceptVariant,
    TermStatus,
    normalize_label,
    parse_part_of_speech,
)
from smtmwe.text.languages import select_by_language_pair

TBX_SUFFIXES = (".tbx", ".xml")

_UNDETERMINED_LANGUAGE = "und"
_STATUS_CATEGORIES = ("administrativestatus", "usagestatus", "normativeauthorization", "status")
"""The data categories that may hold a term's status, in order of precedence."""
_DO_NOT_TRANSLATE_VALUES = {
    "translationneeded": ("no", "false"),
    "translatable": ("no", "false"),
    "donottranslate": ("yes", "true"),
}
"""For each data category: the values that put a concept in `keep` mode."""
_IDIOM_TERM_TYPES = ("idiom", "setphrase", "phraseologicalunit")
_ADMINISTRATIVE_STATUS_VALUES = {
    TermStatus.PREFERRED: "preferredTerm-admn-sts",
    TermStatus.ADMITTED: "admittedTerm-admn-sts",
}


def read_tbx(
    file: InputFile, source_language: str, target_language: str | None
) -> Iterator[Concept]:
    """Yield each concept of `file`, with its variants in `source_language` and `target_language`.

    With `target_language` None, only source variants are required. If the file has terms, but no
    entry for these languages, `UserError` is raised after the last concept.
    """
    file_languages: dict[str, None] = {}  # An ordered set.
    has_usable_entry = False
    for entry in iterate_elements(file, "termEntry", "conceptEntry"):
        variants_by_language = _parse_language_sections(entry)
        file_languages |= dict.fromkeys(variants_by_language)
        source_variants, target_variants = select_by_language_pair(
            variants_by_language, source_language, target_language or _UNDETERMINED_LANGUAGE
        )
        is_untranslatable = _is_marked_do_not_translate(entry)
        is_target_optional = not target_language or (
            is_untranslatable and len(variants_by_language) == 1
        )
        if source_variants and (target_variants or is_target_optional):
            has_usable_entry = True
        score = parse_fraction(entry.findtext("{*}note", "").removeprefix("score "))
        yield Concept(
            source_variants=source_variants or [],
            target_variants=target_variants or [],
            score=1.0 if score is None else score,
            mode=KEEP_MODE if is_untranslatable else None,
        )
    if file_languages and not has_usable_entry:
        expected_languages = " and ".join(filter(None, (source_language, target_language)))
        raise UserError(
            f"{file.name} has terms in {' and '.join(file_languages)}, "
            f"and no entry for {expected_languages}. Check the languages."
        )


def _parse_language_sections(entry: XmlElement) -> dict[str, list[ConceptVariant]]:
    """Return the non-empty variants of a concept `entry`, by language code."""
    variants_by_language: dict[str, list[ConceptVariant]] = {}
    for section in entry.iter("{*}langSet", "{*}langSec"):
        variants = variants_by_language.setdefault(section.get(XML_LANG, ""), [])
        parsed_variants = map(_parse_variant, section.iter("{*}term"))
        variants.extend(variant for variant in parsed_variants if variant.text)
    return variants_by_language


def _is_marked_do_not_translate(entry: XmlElement) -> bool:
    categories = _collect_data_categories(entry)
    return any(
        normalize_label(categories.get(category, "")) in values
        for category, values in _DO_NOT_TRANSLATE_VALUES.items()
    )


def _parse_variant(term_element: XmlElement) -> ConceptVariant:
    container = term_element.getparent()
    if get_local_name(container) == "termGrp":
        container = container.getparent()
    categories = _collect_data_categories(container)
    if normalize_label(categories.get("termtype", "")) in _IDIOM_TERM_TYPES:
        part_of_speech = IDIOM_TAG
    else:
        part_of_speech = parse_part_of_speech(categories.get("partofspeech", ""))
    text = normalize_to_single_line("".join(term_element.itertext())).replace("\t", " ")
    return ConceptVariant(text, _parse_status(categories), part_of_speech)


def _parse_status(categories: dict[str, str]) -> TermStatus | None:
    if "forbidden" in categories.get("flags", ""):
        return TermStatus.FORBIDDEN
    labels = (categories[name] for name in _STATUS_CATEGORIES if name in categories)
    return next(filter(None, map(TermStatus.from_label, labels)), None)


def _collect_data_categories(element: XmlElement) -> dict[str, str]:
    """Map each data category under `element` to its value.

    TBX names a category either in a `type` attribute or in the element's tag.
    """
    return {
        normalize_label(descendant.get("type") or get_local_name(descendant)): descendant.text or ""
        for descendant in element.iter("{*}*")
    }


def serialize_tbx(
    concepts: Iterable[tuple[Concept, str]],
    language_codes: Sequence[str],
    title: str,
    dialect: str = "TBX",
) -> str:
    """Return a TBX version 2 document.

    Args:
        concepts: Each concept, with an example sentence for its source, which may be empty.
        language_codes: The source language, then the target language if any concept has targets.
        title: What the header calls the document, such as `termbase`.
        dialect: The root element's `type`, such as `TBX-Basic`.
    """
    source_language = language_codes[0]
    entries = []
    for entry_number, (concept, example) in enumerate(concepts, 1):
        sections = [_build_language_section(source_language, concept.source_variants, example)]
        if concept.target_variants:
            target_language = language_codes[1]
            sections.append(_build_language_section(target_language, concept.target_variants))
        score_note = E.note(f"score {concept.score:g}")
        entries.append(E.termEntry(score_note, *sections, id=f"e{entry_number}"))
    header = E.martifHeader(E.fileDesc(E.sourceDesc(E.p(f"smtmwe {title}, format 1"))))
    root = E.martif({XML_LANG: source_language}, header, E.text(E.body(*entries)), type=dialect)
    return str(tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True), "utf-8")


def _build_language_section(
    language: str, variants: list[ConceptVariant], example: str = ""
) -> XmlElement:
    """Return a `langSet` element. The `example` becomes the context of the first variant."""
    term_groups = []
    for variant in variants:
        term_group = E.tig(E.term(sanitize_xml_text(variant.text)))
        if variant.status:
            status_value = _ADMINISTRATIVE_STATUS_VALUES[variant.status]
            term_group.append(E.termNote(status_value, type="administrativeStatus"))
        term_groups.append(term_group)
    if example:
        term_groups[0].append(E.descrip(sanitize_xml_text(example), type="context"))
    return E.langSet({XML_LANG: language}, *term_groups)
