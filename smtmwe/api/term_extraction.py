"""Terminology extraction from a monolingual text or a translation memory."""

import logging
from typing import NamedTuple

import numpy as np

from smtmwe.alignment.aligner import align_bitext
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.documents.format_detection import require_plain_text
from smtmwe.errors import UserError
from smtmwe.experiment.options import TermExtractionOptions
from smtmwe.experiment.steps.data import is_demo, plan_training_corpus
from smtmwe.formats.bilingual_readers import PAIR_READERS
from smtmwe.kernels.parallel import jobs
from smtmwe.storage.files import AnyPath, InputFile
from smtmwe.terms.extraction.extractor import ExtractedTerm, extract_ranked_terms
from smtmwe.terms.extraction.general_frequencies import has_general_frequencies
from smtmwe.text.languages import infer_language_from_path
from smtmwe.text.preprocessing.text_processor import TextProcessor, train_text_processor
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.preprocessing import mask_line
from smtmwe.workflow.scheduler import StepScheduler
from smtmwe.workflow.steps import create_cached_step, create_uncached_step

_PREFERRED_EXAMPLE_TOKENS = 10


class TermExtractionResult(NamedTuple):
    """The extracted terms, with their examples and languages."""

    terms: list[ExtractedTerm]
    example_sentences: list[list[str]]
    """For each language, an example sentence of each term."""
    language_codes: list[str]
    """The source language and, for a translation memory, the target language."""


def extract_termbase(
    text: AnyPath | None, options: TermExtractionOptions, progress: bool = False
) -> TermExtractionResult:
    """Return the terms of the monolingual file `text` or, if it is None, of the `options`' corpus.

    If `progress` is set, the steps for a parallel corpus are logged.
    """
    with jobs(options.jobs):
        if text:
            return _extract_monolingual_terms(InputFile.from_path(text), options)
        return _extract_bilingual_terms(options, progress)


def _extract_bilingual_terms(
    options: TermExtractionOptions, progress: bool
) -> TermExtractionResult:
    if is_demo(options):
        raise UserError("Give a text, or a memory with --train or --data.")
    training_corpus = plan_training_corpus(options)
    bitext_step = training_corpus.bitext
    corpus_steps = (bitext_step.get_attribute("source"), bitext_step.get_attribute("target"))
    alignment_step = create_cached_step("align", align_bitext, bitext_step)
    terms_step = create_uncached_step(
        _extract_terms_with_examples,
        corpus_steps,
        training_corpus.text_processors,
        alignment_step,
        options.top,
    )
    return StepScheduler(None, progress).compute_result(terms_step)


def _extract_monolingual_terms(
    file: InputFile, options: TermExtractionOptions
) -> TermExtractionResult:
    if options.target or not is_demo(options):
        raise UserError(f"{file.name} is read as one language. For a memory, give it as --train.")
    language_code = options.source or infer_language_from_path(file.name)
    if not language_code:
        raise UserError(f"Name the language of {file.name}, as in: -s en")
    if file.suffix in PAIR_READERS:
        raise UserError(f"{file.name} is a memory. Give it as --train, with -s and -t.")
    require_plain_text(file)
    masked_lines = [mask_line(line) for line in file.read_lines()]
    tokenizer = Tokenizer.from_language(language_code, options.tokenizer)
    side = train_text_processor(masked_lines, tokenizer, options.lowercase)
    return _extract_terms_with_examples(
        (side.text,), (side.text_processor,), alignment=None, max_term_count=options.top
    )


def _extract_terms_with_examples(
    corpora: tuple[TokenizedCorpus, ...],
    text_processors: tuple[TextProcessor, ...],
    alignment: WordAlignment | None,
    max_term_count: int | None,
) -> TermExtractionResult:
    """`corpora` and `text_processors` have the source side, then the target side if any."""
    language_codes = [text_processor.language_code for text_processor in text_processors]
    source_language = language_codes[0]
    if not has_general_frequencies(source_language):
        logging.getLogger("smtmwe").warning(
            "There are no general word frequencies for %s, so more common words are listed. "
            "The `languages` extra has them for 42 languages.",
            source_language,
        )
    terms = extract_ranked_terms(corpora, text_processors, alignment, max_term_count)
    source_lengths = corpora[0].lengths
    example_indices = np.array(
        [_select_example_index(term, source_lengths) for term in terms], np.int64
    )
    example_sentences = [
        text_processor.detokenize_phrases(corpus.select_sentences(example_indices))
        for text_processor, corpus in zip(text_processors, corpora, strict=True)
    ]
    return TermExtractionResult(terms, example_sentences, language_codes)


def _select_example_index(term: ExtractedTerm, sentence_lengths: np.ndarray) -> int:
    """Return the index of the sentence with `term` that is nearest to the preferred length.

    For a bilingual term, the sentence also has its most frequent translation.
    """
    variant = term.targets[0] if term.targets else term.source
    return min(
        variant.sentence_indices,
        key=lambda index: abs(sentence_lengths[index] - _PREFERRED_EXAMPLE_TOKENS),
    )
