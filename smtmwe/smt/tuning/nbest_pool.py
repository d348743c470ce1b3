"""The pool of n-best lists that tuning accumulates over its iterations."""

from typing import NamedTuple

import numpy as np

from smtmwe.evaluation.bleu import BLEU_COLUMN_COUNT, compute_bleu, compute_bleu_statistics
from smtmwe.kernels.arrays import (
    Float32Array,
    Int32Array,
    Int64Array,
    assign_unique_ids,
    compute_offsets,
    get_segment_ids,
    pack_id_pairs,
)
from smtmwe.kernels.hashing import HASH_SEED, mix_hash
from smtmwe.kernels.parallel import get_thread_count, map_in_parallel, partition_segments
from smtmwe.smt.decoder.batch_decoding import DecoderOutput
from smtmwe.text.tokenized_corpus import TokenizedCorpus


class NbestPool(NamedTuple):
    """Merged n-best lists. Sentence `s` has the hypotheses `offsets[s]:offsets[s + 1]`."""

    offsets: Int64Array
    derivation_keys: Int64Array
    """A hash of each hypothesis' sentence and derivation, which identifies duplicates."""
    features: Float32Array
    """Of shape (feature, hypothesis)."""
    bleu_statistics: Int32Array
    """Of shape (hypothesis, BLEU_COLUMN_COUNT)."""

    @classmethod
    def from_decoder_output(cls, output: DecoderOutput, references: TokenizedCorpus) -> NbestPool:
        """Return the n-best lists in `output`. `references` has one translation for each list."""
        return cls(
            offsets=output.offsets,
            derivation_keys=_hash_derivations(output),
            features=np.ascontiguousarray(output.features.T, np.float32),
            bleu_statistics=_compute_hypothesis_statistics(output, references),
        )

    def compute_one_best_bleu(self) -> float:
        """Return the BLEU of each sentence's first hypothesis, the 1-best in an unmerged pool."""
        return float(compute_bleu(self.bleu_statistics[self.offsets[:-1]].sum(axis=0)))

    def merge_with_pool(self, other: NbestPool) -> NbestPool:
        """Return the hypotheses of this pool and of `other`, with each derivation once."""
        keys = np.concatenate([self.derivation_keys, other.derivation_keys])
        sentence_indices = np.concatenate(
            [get_segment_ids(self.offsets), get_segment_ids(other.offsets)]
        )
        _, first_indices = assign_unique_ids(keys)
        retained = np.sort(first_indices)
        retained = retained[np.argsort(sentence_indices[retained], kind="stable")]
        features = np.hstack([self.features, other.features]).take(retained, axis=1)
        statistics = np.vstack([self.bleu_statistics, other.bleu_statistics]).take(retained, axis=0)
        return NbestPool(
            offsets=compute_offsets(np.bincount(sentence_indices[retained])),
            derivation_keys=keys[retained],
            features=features,
            bleu_statistics=statistics,
        )


def _compute_hypothesis_statistics(
    output: DecoderOutput, references: TokenizedCorpus
) -> Int32Array:
    def compute_shard_statistics(sentence_range: tuple[int, int]) -> Int32Array:
        first_sentence, end_sentence = sentence_range
        offsets = output.offsets[first_sentence : end_sentence + 1]
        hypotheses = output.text.slice_sentences(offsets[0], offsets[-1])
        shard_references = references.select_sentences(slice(first_sentence, end_sentence))
        return compute_bleu_statistics(hypotheses, offsets - offsets[0], [shard_references])

    sentence_ranges = partition_segments(output.offsets, get_thread_count())
    statistics = map_in_parallel(compute_shard_statistics, sentence_ranges)
    return np.concatenate(statistics).reshape(-1, BLEU_COLUMN_COUNT)


def _hash_derivations(output: DecoderOutput) -> Int64Array:
    steps = output.derivation_steps
    step_keys = mix_hash(HASH_SEED, pack_id_pairs(steps["option"], steps["start"]))
    # Hash each derivation like a sentence whose words are its steps.
    step_indices = np.arange(len(steps), dtype=np.int32)
    derivations = TokenizedCorpus([], step_indices, output.derivation_offsets)
    derivation_hashes = derivations.to_spans().compute_hashes(step_keys)
    keys: Int64Array = mix_hash(derivation_hashes, get_segment_ids(output.offsets))
    return keys
