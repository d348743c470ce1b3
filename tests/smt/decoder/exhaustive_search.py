"""A reference decoder that enumerates every derivation that Moses' rules allow."""

from typing import NamedTuple

import numpy as np

from smtmwe.smt.decoder import features
from smtmwe.text.tokenized_corpus import TokenizedCorpus

from ..lm_scoring import score_sentences

MONOTONE, SWAP, DISCONTINUOUS = range(3)
UNKNOWN_WORD_SCORE = -100


class ReferenceOption(NamedTuple):
    start: int
    end: int
    target: str
    table_score: float
    reordering_log_probs: np.ndarray


class ScoredTranslation(NamedTuple):
    score: float
    text: str


SENTENCE_START = ReferenceOption(-1, 0, "", 0, np.zeros(6))


def enumerate_translations(problem, distortion_limit):
    """Return a `ScoredTranslation` for each derivation of a `DecodingProblem`, best first."""
    options = _list_options(problem)

    def extend_derivation(uncovered, previous, text, score):
        if not uncovered:
            yield ScoredTranslation(score, " ".join(text.split()))
            return
        for option in options:
            positions = set(range(option.start, option.end))
            if positions <= uncovered and _is_within_distortion_limit(
                option, previous, min(uncovered), distortion_limit
            ):
                new_score = score + _score_option(option, previous, problem.weights)
                yield from extend_derivation(
                    uncovered - positions, option, f"{text} {option.target}", new_score
                )

    all_positions = set(range(len(problem.source_words)))
    derivations = list(extend_derivation(all_positions, SENTENCE_START, "", 0))
    texts = [derivation.text for derivation in derivations]
    scores = np.array([derivation.score for derivation in derivations], np.float64)
    for lm_index, language_model in enumerate(problem.model.language_models.models):
        weight = problem.weights[features.FIRST_LM_FEATURE + lm_index]
        scores += weight * score_sentences(language_model, TokenizedCorpus.from_lines(texts))
    return sorted(map(ScoredTranslation, scores, texts, strict=True), reverse=True)


def _list_options(problem):
    words = problem.source_words
    options = []
    for path_index, path in enumerate(problem.model.decoding_paths):
        table = path.table
        table_weights = problem.weights[problem.model.feature_layout.get_table_columns(path_index)]
        sources = table.sources.to_corpus().to_token_lists()
        for row, (source, target) in enumerate(zip(sources, table.targets.to_lines(), strict=True)):
            table_score = table.scores[row] @ table_weights
            log_probs = table.reordering_log_probs[table.reordering_indices[row]]
            for start in range(len(words)):
                end = start + len(source)
                if words[start:end] == source:
                    options.append(ReferenceOption(start, end, target, table_score, log_probs))
    known_positions = {option.start for option in options if option.end == option.start + 1}
    for start, word in enumerate(words):
        if start not in known_positions:
            options.append(ReferenceOption(start, start + 1, word, UNKNOWN_WORD_SCORE, np.zeros(6)))
    return options


def _is_within_distortion_limit(option, previous, first_uncovered, distortion_limit):
    if abs(option.start - previous.end) > distortion_limit:
        return False
    return option.start == first_uncovered or option.end - first_uncovered <= distortion_limit


def _score_option(option, previous, weights):
    """Return the weighted score of `option` after `previous`, without the language models."""
    if option.start == previous.end:
        orientation = MONOTONE
    elif option.end == previous.start:
        orientation = SWAP
    else:
        orientation = DISCONTINUOUS
    reordering_weights = weights[features.FIRST_REORDERING_FEATURE : features.FIRST_LM_FEATURE]
    return (
        option.table_score
        + option.reordering_log_probs[orientation] * reordering_weights[orientation]
        + previous.reordering_log_probs[3 + orientation] * reordering_weights[3 + orientation]
        - len(option.target.split()) * weights[features.WORD_PENALTY_FEATURE]
        + weights[features.PHRASE_PENALTY_FEATURE]
        - abs(option.start - previous.end) * weights[features.DISTORTION_FEATURE]
    )
