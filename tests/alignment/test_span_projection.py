"""Span extraction and projection, compared with the definition of consistency."""

import random
from itertools import product
from typing import NamedTuple

import pytest

from smtmwe.alignment.span_projection import compute_link_bounds, extract_span_pairs
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

MAX_SPAN_TOKENS = 4


class RandomSentencePair(NamedTuple):
    bitext: Bitext
    alignment: WordAlignment
    links: set[tuple[int, int]]


@pytest.fixture(params=range(30))
def sentence_pair(request):
    rng = random.Random(request.param)
    source_length = rng.randint(1, 7)
    target_length = rng.randint(1, 7)
    link_count = rng.randrange(7)
    links = {
        (rng.randrange(source_length), rng.randrange(target_length)) for _ in range(link_count)
    }
    bitext = Bitext(
        TokenizedCorpus.from_lines(["a " * source_length]),
        TokenizedCorpus.from_lines(["b " * target_length]),
    )
    alignment_line = " ".join(f"{source}-{target}" for source, target in links)
    return RandomSentencePair(bitext, WordAlignment.from_lines([alignment_line]), links)


def list_spans(corpus):
    """Return every range of up to MAX_SPAN_TOKENS positions in the only sentence of `corpus`."""
    token_count = len(corpus.word_ids)
    return [
        range(start, start + length)
        for start, length in product(range(token_count), range(1, MAX_SPAN_TOKENS + 1))
        if start + length <= token_count
    ]


def list_consistent_spans(sentence_pair, source_span):
    """Return the target spans that are consistent with `source_span`, by the definition."""
    links = sentence_pair.links
    source_links = {(source, target) for source, target in links if source in source_span}
    return [
        target_span
        for target_span in list_spans(sentence_pair.bitext.target)
        if source_links
        and source_links == {(source, target) for source, target in links if target in target_span}
    ]


def test_extraction_finds_exactly_the_consistent_span_pairs(sentence_pair):
    expected = sorted(
        (0, source_span.start, target_span.start, len(source_span), len(target_span))
        for source_span in list_spans(sentence_pair.bitext.source)
        for target_span in list_consistent_spans(sentence_pair, source_span)
    )
    bounds = compute_link_bounds(sentence_pair.bitext, sentence_pair.alignment)
    assert sorted(extract_span_pairs(bounds, MAX_SPAN_TOKENS).tolist()) == expected


def test_projection_finds_shortest_consistent_target_span(sentence_pair):
    bitext = sentence_pair.bitext
    spans = bitext.source.enumerate_spans(MAX_SPAN_TOKENS)
    expected = []
    for row, (start, length) in enumerate(zip(spans.starts, spans.lengths, strict=True)):
        if target_spans := list_consistent_spans(sentence_pair, range(start, start + length)):
            shortest_span = min(target_spans, key=len)
            expected.append((row, shortest_span.start, len(shortest_span)))
    bounds = compute_link_bounds(bitext, sentence_pair.alignment)
    rows, projections = bounds.project_spans(spans, bitext.target, MAX_SPAN_TOKENS)
    assert list(zip(rows, projections.starts, projections.lengths, strict=True)) == expected
