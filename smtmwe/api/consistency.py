"""Detection of terms and source texts that a translation memory translates inconsistently."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from smtmwe.alignment.aligner import align_bitext
from smtmwe.corpus.sources import RawCorpus
from smtmwe.formats.spreadsheets import normalize_to_single_line
from smtmwe.terms.extraction.extractor import extract_ranked_terms
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.text_processor import train_text_processor
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.text.tokenized_corpus import Bitext
from smtmwe.translation.masking.accelerators import strip_pair_accelerators
from smtmwe.translation.preprocessing import mask_corpus

INCONSISTENT_TERM_KIND = "inconsistent term"
INCONSISTENT_SOURCE_KIND = "inconsistent source"
INCONSISTENCY_KINDS = (INCONSISTENT_TERM_KIND, INCONSISTENT_SOURCE_KIND)

_MIN_PAIRS_FOR_TERM_CHECK = 1000
"""With fewer pairs, alignment errors cannot be distinguished from alternative translations."""
_MIN_TERM_VARIANT_OCCURRENCES = 5
_MAX_SENTENCE_TOKENS = 80
_MAX_EXAMPLES_PER_VARIANT = 3


class TranslationVariant(NamedTuple):
    """One of several translations of the same source."""

    text: str
    occurrence_count: int
    pair_indices: list[int]
    """The indices of some of the pairs that have this translation."""


class TranslationInconsistency(NamedTuple):
    """A term, or a complete source text, that has several translations."""

    kind: str
    """One of INCONSISTENCY_KINDS."""
    source: str
    variants: list[TranslationVariant]
    """At least two, most frequent first."""


def find_inconsistencies(
    pairs: Sequence[tuple[str, str]], language_pair: LanguagePair, kinds: Collection[str]
) -> Iterator[TranslationInconsistency]:
    """Yield the inconsistent terms, then the inconsistent sources, of the source-target `pairs`.

    `language_pair` has their language codes. Accelerators and the targets' letter case are ignored.
    Only the INCONSISTENCY_KINDS that are in `kinds` are searched for.
    """
    corpus = RawCorpus(source=[], target=[], additional_references=[])
    for raw_source, raw_target in pairs:
        source, target = strip_pair_accelerators(
            normalize_to_single_line(raw_source),
            normalize_to_single_line(raw_target),
            language_pair.source,
        )
        corpus.source.append(source)
        corpus.target.append(target)
    if INCONSISTENT_TERM_KIND in kinds and len(corpus) >= _MIN_PAIRS_FOR_TERM_CHECK:
        yield from _find_inconsistent_terms(corpus, language_pair)
    if INCONSISTENT_SOURCE_KIND in kinds:
        yield from _find_inconsistent_sources(corpus)


def _find_inconsistent_sources(corpus: RawCorpus) -> Iterator[TranslationInconsistency]:
    # The pair indices, by source and then by case-folded target.
    indices_by_source: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for pair_index, (source, target) in enumerate(zip(corpus.source, corpus.target, strict=True)):
        indices_by_source[source][target.casefold()].append(pair_index)
    for source, indices_by_target in indices_by_source.items():
        if len(indices_by_target) == 1:
            continue
        variants = [
            TranslationVariant(
                text=corpus.target[pair_indices[0]],
                occurrence_count=len(pair_indices),
                pair_indices=pair_indices[:_MAX_EXAMPLES_PER_VARIANT],
            )
            for pair_indices in indices_by_target.values()
        ]
        variants.sort(key=lambda variant: -variant.occurrence_count)
        yield TranslationInconsistency(INCONSISTENT_SOURCE_KIND, source, variants)


def _find_inconsistent_terms(
    corpus: RawCorpus, language_pair: LanguagePair
) -> Iterator[TranslationInconsistency]:
    masked_corpus = mask_corpus(corpus, language_pair.source)
    source_side = train_text_processor(
        masked_corpus.source, Tokenizer.from_language(language_pair.source), lowercase=False
    )
    target_side = train_text_processor(
        masked_corpus.target, Tokenizer.from_language(language_pair.target), lowercase=False
    )
    lengths = np.stack([source_side.text.lengths, target_side.text.lengths])  # (side, pair)
    is_alignable = (lengths.min(axis=0) > 0) & (lengths.max(axis=0) <= _MAX_SENTENCE_TOKENS)
    pair_indices = np.flatnonzero(is_alignable)
    bitext = Bitext(
        source_side.text.select_sentences(pair_indices),
        target_side.text.select_sentences(pair_indices),
    )
    terms = extract_ranked_terms(
        corpora=[bitext.source, bitext.target],
        text_processors=[source_side.text_processor, target_side.text_processor],
        alignment=align_bitext(bitext),
        top=None,
    )
    for term in terms:
        variants = [
            TranslationVariant(
                text=target.headword,
                occurrence_count=target.occurrence_count,
                pair_indices=pair_indices[
                    target.sentence_indices[:_MAX_EXAMPLES_PER_VARIANT]
                ].tolist(),
            )
            for target in term.targets
            if target.occurrence_count >= _MIN_TERM_VARIANT_OCCURRENCES
        ]
        if len(variants) > 1:
            yield TranslationInconsistency(INCONSISTENT_TERM_KIND, term.source.headword, variants)
