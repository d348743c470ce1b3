"""A pretrained model as the network of a combined system."""

from dataclasses import dataclass

import numpy as np

from smtmwe.combination.nbest import NeuralHypothesis, WeightedHypotheses
from smtmwe.corpus.sources import RawCorpus
from smtmwe.kernels.arrays import Float64Array, Int64Array
from smtmwe.neural.device import lock_torch
from smtmwe.neural.huggingface.pretrained_translator import PretrainedTranslator
from smtmwe.neural.training.trainer import compute_log_probs
from smtmwe.text.case import capitalize_first_letter
from smtmwe.text.preprocessing.text_processor import TextProcessor, TextProcessorPair
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.preprocessing import mask_line


@dataclass(frozen=True)
class PretrainedDecoder:
    """A `NeuralDecoder` that detokenizes the model's input, and preprocesses its output.

    The model reads only raw text, so both methods ignore `smt_hypotheses`.
    """

    translator: PretrainedTranslator
    text_processors: TextProcessorPair
    is_pretrained = True

    def generate_hypotheses(
        self, source: TokenizedCorpus, smt_hypotheses: WeightedHypotheses
    ) -> list[list[NeuralHypothesis]]:
        """Return a list of one hypothesis for each sentence of `source`."""
        source_lines = _detokenize_sentences(source, self.text_processors.source)
        raw_translations = self.translator.translate_lines(source_lines)
        masked_translations = list(map(mask_line, raw_translations))
        targets = self.text_processors.target.preprocess_lines(masked_translations)
        log_probs = self.score_hypotheses(source, smt_hypotheses, np.arange(len(source)), targets)
        return [
            [NeuralHypothesis(line, log_prob)]
            for line, log_prob in zip(targets.lines(), log_probs.tolist(), strict=True)
        ]

    def score_hypotheses(
        self,
        source: TokenizedCorpus,
        smt_hypotheses: WeightedHypotheses,
        sentence_indices: Int64Array,
        targets: TokenizedCorpus,
    ) -> Float64Array:
        """Return the log probability of each of `targets`, with shape (targets,).

        Target `i` translates sentence `sentence_indices[i]` of `source`.
        """
        selected_source = source.select_sentences(sentence_indices)
        source_lines = _detokenize_sentences(selected_source, self.text_processors.source)
        target_lines = _detokenize_sentences(targets, self.text_processors.target)
        raw_corpus = RawCorpus(source_lines, target_lines, additional_references=[])
        with lock_torch():
            encoded_pairs = self.translator.encode_truncated_pairs(raw_corpus)
            return compute_log_probs(self.translator.network.eval(), encoded_pairs)


def _detokenize_sentences(corpus: TokenizedCorpus, text_processor: TextProcessor) -> list[str]:
    """Return the sentences of `corpus` as raw text, each with a capital first letter."""
    return [
        capitalize_first_letter(line, text_processor.language_code)
        for line in text_processor.detokenize_phrases(corpus)
    ]
