"""The trained identifier: a conditional random field (CRF) over the labels of words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from smtmwe.formats.cupt import (
    FORM_COLUMN,
    HEAD_COLUMN,
    LEMMA_COLUMN,
    UPOS_COLUMN,
    CuptSentence,
    MweMention,
)
from smtmwe.kernels.arrays import Float32Array, Int64Array, compute_offsets, find_sorted_indices
from smtmwe.mwe.identification.features import compute_word_features
from smtmwe.mwe.identification.labels import OUTSIDE_LABEL, decode_mention_indices, find_best_labels
from smtmwe.mwe.identification.lexicon_identifier import LexiconIdentifier
from smtmwe.mwe.identification.training_lexicon import TrainingMweLexicon
from smtmwe.storage.archive import FileAttachment
from smtmwe.tagging.lemmatization import lemmatize_word
from smtmwe.tagging.perceptron import AveragedPerceptronTagger
from smtmwe.text.tokenized_corpus import TokenizedCorpus

OUTSIDE_LABEL_PENALTY = 0.25
"""Subtracted from each score of `OUTSIDE_LABEL`. Without it, precision is far above recall."""

type LabelRescorer = Callable[[Sequence[CuptSentence], Int64Array, Float32Array], Float32Array]
"""Takes sentences, their features of shape `(word_count, feature_count)`, and the CRF's scores of
shape `(word_count, label_count)`. Returns the scores to use instead."""

_EMPTY_CELLS_AFTER_UPOS = ("_",) * 7


@dataclass(frozen=True)
class CrfModel:
    """The CRF for one type of input: raw or parsed."""

    training_lexicon: TrainingMweLexicon = field(metadata={"stored_as": "seen"})
    feature_hashes: Int64Array = field(metadata={"stored_as": "keys"})
    """The sorted hashes of the features that have weights."""
    feature_weights: Float32Array = field(metadata={"stored_as": "weights"})
    """Shape `(len(feature_hashes) + 1, label_count)`. The last row, for other features, is 0."""
    transition_weights: Float32Array = field(metadata={"stored_as": "transitions"})
    """Shape `(label_count, label_count)`, by previous and next label."""

    def score_labels(self, features: Int64Array) -> Float32Array:
        """Map `features`, shape `(word_count, feature_count)`, to `(word_count, label_count)`."""
        scores = np.zeros((len(features), len(self.transition_weights)), np.float32)
        for column in features.T:
            scores += self.feature_weights[find_sorted_indices(self.feature_hashes, column)]
        return scores


@dataclass(frozen=True)
class TrainedIdentifier:
    """The model that `smtmwe identify train` stores."""

    language: str
    lexicon_entries: list[list[str]] = field(metadata={"stored_as": "entries"})
    """The user's lexicon at training time: pairs of an expression and its category."""
    tagger: AveragedPerceptronTagger | None
    """Tags the input of `raw_text_crf`. None if the training data had no tags."""
    raw_text_crf: CrfModel = field(metadata={"stored_as": "plain"})
    """For input with only word forms, whose lemmas and tags are predicted."""
    parsed_text_crf: CrfModel | None = field(metadata={"stored_as": "parsed"})
    """For input with lemmas, tags and dependencies, if the training data had them."""
    encoder_files: list[FileAttachment] = field(
        default_factory=list, metadata={"stored_as": "encoder"}
    )
    """The files of a fine-tuned encoder that rescores the labels, if one was trained."""

    def __call__(
        self, sentences: Sequence[CuptSentence], rescore: LabelRescorer | None = None
    ) -> list[list[MweMention]]:
        """Return the mentions in each of `sentences`. `rescore` may change the CRF's scores."""
        indices_by_syntax: dict[bool, list[int]] = {False: [], True: []}
        for index, sentence in enumerate(sentences):
            use_syntax = self.parsed_text_crf is not None and is_parsed(sentence)
            indices_by_syntax[use_syntax].append(index)

        mentions_by_index: dict[int, list[MweMention]] = {}
        for use_syntax, indices in indices_by_syntax.items():
            batch = [sentences[index] for index in indices]
            mentions = self._identify_batch(batch, use_syntax, rescore)
            mentions_by_index.update(zip(indices, mentions, strict=True))
        return [mentions_by_index[index] for index in range(len(sentences))]

    @cached_property
    def lexicon(self) -> LexiconIdentifier:
        """The identifier for `lexicon_entries`, whose matches are features."""
        entries = ((expression, category) for expression, category in self.lexicon_entries)
        return LexiconIdentifier(entries, self.language)

    def _identify_batch(
        self, sentences: list[CuptSentence], use_syntax: bool, rescore: LabelRescorer | None
    ) -> list[list[MweMention]]:
        if not any(sentence.rows for sentence in sentences):
            return [[] for _ in sentences]
        if use_syntax and self.parsed_text_crf:
            crf = self.parsed_text_crf
        else:
            crf = self.raw_text_crf
            sentences = predict_lemmas_and_tags(sentences, self.tagger, self.language)
        features = compute_word_features(sentences, crf.training_lexicon, self.lexicon, use_syntax)
        scores = crf.score_labels(features)
        if rescore:
            scores = rescore(sentences, features, scores)
        scores[:, OUTSIDE_LABEL] -= OUTSIDE_LABEL_PENALTY
        offsets = compute_offsets(np.array([len(sentence.rows) for sentence in sentences]))
        labels = find_best_labels(scores, offsets, crf.transition_weights).tolist()

        mentions_by_sentence = []
        for sentence, (start, end) in zip(sentences, pairwise(offsets.tolist()), strict=True):
            mentions = [
                MweMention(indices, crf.training_lexicon.predict_category(sentence, indices))
                for indices in decode_mention_indices(labels[start:end])
            ]
            mentions_by_sentence.append(mentions)
        return mentions_by_sentence


def is_parsed(sentence: CuptSentence) -> bool:
    """Return whether `sentence` has at least one lemma, one UPOS tag and one head."""
    return all(
        any(row[column] != "_" for row in sentence.rows)
        for column in (LEMMA_COLUMN, UPOS_COLUMN, HEAD_COLUMN)
    )


def extract_column_text(sentences: Sequence[CuptSentence], column: int) -> TokenizedCorpus:
    """Return one `column` of `sentences` as a corpus, with whitespace removed from each cell."""
    return TokenizedCorpus.from_lines(
        " ".join("".join(row[column].split()) or "_" for row in sentence.rows)
        for sentence in sentences
    )


def predict_lemmas_and_tags(
    sentences: Sequence[CuptSentence], tagger: AveragedPerceptronTagger | None, language: str
) -> list[CuptSentence]:
    """Return copies of `sentences` whose rows have only IDs, forms, and predicted lemmas and tags.

    The lemmas are those of `language`. Without a `tagger`, every tag is `_`.
    """
    forms = extract_column_text(sentences, FORM_COLUMN)
    lemmas = forms.map_words(lambda form: lemmatize_word(form.lower(), language).replace(" ", ""))
    tags = tagger.predict_tags(forms) if tagger else forms.map_words(lambda _: "_")
    tagged_sentences = []
    for sentence, sentence_lemmas, sentence_tags in zip(
        sentences, lemmas.to_token_lists(), tags.to_token_lists(), strict=True
    ):
        rows = [
            [*row[:LEMMA_COLUMN], lemma, tag, *_EMPTY_CELLS_AFTER_UPOS]
            for row, lemma, tag in zip(sentence.rows, sentence_lemmas, sentence_tags, strict=True)
        ]
        tagged_sentences.append(replace(sentence, rows=rows))
    return tagged_sentences
