"""Detecting the idioms that a tokenized corpus uses literally."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smtmwe.kernels.arrays import compute_offsets
from smtmwe.mwe.matcher import ExpressionMatch, find_expressions
from smtmwe.neural.idiomaticity.classifier import (
    IdiomaticityPredictor,
    StoredIdiomaticityClassifier,
)
from smtmwe.neural.idiomaticity.examples import LITERAL_LABEL, IdiomaticityExample
from smtmwe.neural.idiomaticity.metrics import convert_probabilities_to_labels
from smtmwe.text.constraints import TokenSpan
from smtmwe.text.escaping import unescape_token
from smtmwe.text.tokenized_corpus import TokenizedCorpus


@dataclass(frozen=True)
class LiteralUseDetector:
    """Finds the occurrences of `idioms` in a corpus that `predictor` classifies as literal."""

    predictor: IdiomaticityPredictor
    idioms: Sequence[str]
    language: str

    def __call__(self, corpus: TokenizedCorpus) -> list[TokenSpan]:
        """Return the token span of each literal use in `corpus`."""
        sentences = [list(map(unescape_token, tokens)) for tokens in corpus.to_token_lists()]
        lines = list(map(" ".join, sentences))
        matches_by_line = find_expressions(lines, self.idioms, self.language)
        examples = []
        spans = []
        for sentence_index, matches in enumerate(matches_by_line):
            for match in matches:
                example = IdiomaticityExample(
                    id="",
                    language=self.language,
                    mwe=self.idioms[match.expression_index],
                    sentence=lines[sentence_index],
                    char_span=(match.start, match.end),
                )
                examples.append(example)
                spans.append(_to_token_span(match, sentences[sentence_index], sentence_index))
        probabilities = self.predictor.predict_idiomatic_probabilities(examples)
        labels = convert_probabilities_to_labels(probabilities)
        return [span for span, label in zip(spans, labels, strict=True) if label == LITERAL_LABEL]


def _to_token_span(match: ExpressionMatch, tokens: list[str], sentence_index: int) -> TokenSpan:
    """Return the `tokens` that `match` overlaps. Its offsets refer to the space-joined tokens."""
    token_starts = compute_offsets(np.array([len(token) + 1 for token in tokens]))
    first_index = int(np.searchsorted(token_starts, match.start, "right")) - 1
    last_index = int(np.searchsorted(token_starts, match.end - 1, "right")) - 1
    return TokenSpan(sentence_index, start=first_index, end=last_index + 1)


def create_literal_use_detector(
    stored_classifier: StoredIdiomaticityClassifier, idioms: Sequence[str], language: str
) -> LiteralUseDetector:
    """Return a detector that applies `stored_classifier` to `idioms` in text of `language`."""
    return LiteralUseDetector(IdiomaticityPredictor(stored_classifier), idioms, language)
