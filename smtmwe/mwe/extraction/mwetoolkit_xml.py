"""Reading and writing mwetoolkit's XML formats for corpora and candidates."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from xml.sax.saxutils import quoteattr

import numpy as np

from smtmwe.errors import UserError
from smtmwe.formats.xml import iterate_elements, sanitize_xml_text
from smtmwe.kernels.arrays import compute_offsets
from smtmwe.mwe.extraction.association_measures import ASSOCIATION_MEASURE_NAMES
from smtmwe.mwe.extraction.candidates import MweCandidates
from smtmwe.storage.files import InputFile
from smtmwe.tagging.tagged_corpus import TOKEN_ATTRIBUTES, TaggedCorpus
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.text.vocabulary import intern_words

_CORPUS_NAME = "corpus"
"""mwetoolkit labels each count and measure with the name of the corpus that it comes from."""
_FORM_ATTRIBUTES = ("surface", "lemma", "pos")
"""The attributes that distinguish the forms in which a candidate occurs."""


def read_corpus_xml(file: InputFile) -> TaggedCorpus:
    """Return the corpus in `file`, with every attribute value normalized to NFC."""
    sentences = [
        [dict(word.attrib) for word in sentence.iterfind("w")]
        for sentence in iterate_elements(file, "s")
    ]
    if not sentences:
        raise UserError(f"{file.name} has no <s> element. Is it an mwetoolkit corpus?")
    offsets = compute_offsets(np.array([len(sentence) for sentence in sentences]))

    def read_attribute(name: str) -> TokenizedCorpus:
        ids_by_value: dict[str, int] = {}
        values = (word.get(name, "") for sentence in sentences for word in sentence)
        word_ids = intern_words(values, ids_by_value)
        corpus = TokenizedCorpus(list(ids_by_value), word_ids, offsets)
        return corpus.map_words(lambda value: unicodedata.normalize("NFC", value))

    return TaggedCorpus(*map(read_attribute, TOKEN_ATTRIBUTES))


def format_candidates_xml(candidates: MweCandidates) -> Iterator[str]:
    """Yield, in pieces, the XML of `candidates`: counts, measures, and each form's locations."""
    key_tags = _format_unclosed_word_tags(candidates.corpus, candidates.key_attributes)
    locations_by_candidate = _group_locations_by_form(candidates)
    yield _format_header("candidates")
    yield f'<meta>\n    <corpussize name="{_CORPUS_NAME}" value="{len(key_tags)}" />\n'
    for name in ASSOCIATION_MEASURE_NAMES:
        yield f'    <metafeat name="{name}_{_CORPUS_NAME}" type="real" />\n'
    yield "</meta>\n"

    measures = candidates.compute_measures()
    all_word_counts = measures.word_counts.tolist()
    offsets = candidates.phrases.offsets
    for index, token_indices in enumerate(candidates.get_first_occurrence_indices()):
        word_counts = all_word_counts[offsets[index] : offsets[index + 1]]
        words = " ".join(
            f"{key_tags[token_index]}>{_format_frequency(word_count)}</w>"
            for token_index, word_count in zip(token_indices, word_counts, strict=True)
        )
        yield f'<cand candid="{index + 1}">\n'
        yield f"    <ngram>{words} {_format_frequency(measures.ngram_counts[index])}</ngram>\n"
        yield "    <occurs>\n"
        for form, locations in locations_by_candidate[index].items():
            sources = f'<sources ids="{";".join(locations)}"/>'
            yield f"    <ngram>{form} {_format_frequency(len(locations))}{sources}</ngram>\n"
        yield "    </occurs>\n    <features>\n"
        for name, scores in measures.scores_by_measure.items():
            yield f'        <feat name="{name}_{_CORPUS_NAME}" value="{scores[index]:.12g}" />\n'
        yield "    </features>\n</cand>\n"
    yield "</candidates>\n"


def format_annotated_corpus_xml(candidates: MweCandidates) -> Iterator[str]:
    """Yield, in pieces, the XML of the corpus of `candidates`, with their occurrences marked.

    The `candid` attributes are those that `format_candidates_xml` writes.
    """
    word_tags = _format_unclosed_word_tags(candidates.corpus, TOKEN_ATTRIBUTES)
    offsets = candidates.corpus.surface.offsets.tolist()
    occurrences_by_sentence = defaultdict(list)
    for candidate_index, sentence_index, token_indices in candidates.occurrences():
        sentence_start = offsets[sentence_index]
        parts = "".join(
            f'<mwepart index="{index - sentence_start + 1}"/>' for index in token_indices
        )
        occurrence = f'  <mweoccur candid="{candidate_index + 1}">{parts}</mweoccur>\n'
        occurrences_by_sentence[sentence_index].append(occurrence)

    yield _format_header("corpus")
    for sentence_index, (start, end) in enumerate(pairwise(offsets)):
        content = "".join(f"{tag} /> " for tag in word_tags[start:end])
        if occurrences := occurrences_by_sentence.get(sentence_index):
            content += f"\n<mweoccurs>\n{''.join(occurrences)}</mweoccurs>\n"
        yield f'<s s_id="{sentence_index + 1}">{content}</s>\n'
    yield "</corpus>\n"


def _group_locations_by_form(candidates: MweCandidates) -> list[dict[str, list[str]]]:
    """For each candidate, map the XML of each of its forms to locations such as `7:2,3`.

    A location is a sentence number and its word numbers, all counted from 1.
    """
    form_tags = _format_unclosed_word_tags(candidates.corpus, _FORM_ATTRIBUTES)
    locations: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(len(candidates))]
    for candidate_index, sentence_index, token_indices in candidates.occurrences():
        sentence_start = int(candidates.corpus.surface.offsets[sentence_index])
        word_numbers = ",".join(str(index - sentence_start + 1) for index in token_indices)
        form = " ".join(f"{form_tags[index]} />" for index in token_indices)
        locations[candidate_index][form].append(f"{sentence_index + 1}:{word_numbers}")
    return locations


def _format_header(root_name: str) -> str:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<!DOCTYPE {root_name} SYSTEM "dtd/mwetoolkit-{root_name}.dtd">\n'
        '<!-- MWETOOLKIT: filetype="XML" -->\n'
        f"<{root_name}>\n"
    )


def _format_frequency(count: int) -> str:
    return f'<freq name="{_CORPUS_NAME}" value="{count}" />'


def _format_unclosed_word_tags(corpus: TaggedCorpus, attributes: Sequence[str]) -> list[str]:
    """Return each token's `<w` tag with its non-empty `attributes`, without the closing `>`."""
    tags = np.full(len(corpus.surface.word_ids), "<w", object)
    for attribute in attributes:
        values = corpus.get_attribute(attribute)
        formatted_values = [
            f" {attribute}={quoteattr(sanitize_xml_text(value))}" if value else ""
            for value in values.vocabulary
        ]
        tags += np.array(formatted_values, object)[values.word_ids]
    return list(tags)
