"""Scores entire sentences with a language model's automaton, without the decoder."""

import numba
import numpy as np

from smtmwe.smt.lm.automaton import (
    compile_ngram_automaton,
    get_start_state,
    score_sentence_end,
    score_word,
)


def score_sentences(model, corpus):
    """Return the natural log probability of each sentence of `corpus`, including </s>."""
    scores = np.zeros(len(corpus))
    model_word_ids = np.array(list(map(model.get_word_id, corpus.vocabulary)), np.int32)
    automaton = compile_ngram_automaton([model])
    _fill_scores(automaton, model_word_ids[corpus.word_ids], corpus.offsets, scores)
    return scores


@numba.njit
def _fill_scores(automaton, word_ids, offsets, scores):
    for sentence_index in range(len(scores)):
        state = get_start_state(automaton, 0)
        for word_id in word_ids[offsets[sentence_index] : offsets[sentence_index + 1]]:
            log_prob, state = score_word(automaton, state, word_id)
            scores[sentence_index] += log_prob
        scores[sentence_index] += score_sentence_end(automaton, 0, state)
