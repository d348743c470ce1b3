"""The effect of merging MWEs into single tokens on the vocabulary and on the output.

python benchmarks/joining.py RUN...   # each made with --strategy all

The columns: reference words inside merged tokens; reference bigrams that the language model lacks;
words copied as unknown; source spans of two or three tokens that a phrase table has.
"""

import click
import numpy as np
from measurement import require_type

import smtmwe
from smtmwe.evaluation.comparison import SystemComparison
from smtmwe.kernels.arrays import pack_id_pairs
from smtmwe.mwe.retokenization import MERGE_SEPARATOR
from smtmwe.smt.lm.model import NgramModel
from smtmwe.smt.translator import PhraseBasedSystem, PhraseBasedTranslator
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.types import SourceBatch

SYSTEM_NAMES = (
    "baseline",
    "concat-dictionary",
    "concat-frequent",
    "concat-strong",
    "concat",
    "hybrid",
)
MAX_SPAN_TOKENS = 3


def compute_unseen_bigram_fraction(language_model: NgramModel, corpus: TokenizedCorpus) -> float:
    """Return the fraction of the bigrams of `corpus` that `language_model` lacks."""
    word_ids = np.array(list(map(language_model.get_word_id, corpus.vocabulary)))[corpus.word_ids]
    bigram_starts = np.flatnonzero(corpus.count_remaining_tokens() > 1)
    corpus_bigrams = pack_id_pairs(word_ids[bigram_starts], word_ids[bigram_starts + 1])
    bigram_level = language_model.levels[1]
    model_bigrams = pack_id_pairs(bigram_level.context_indices, bigram_level.word_ids)
    return float(1 - np.isin(corpus_bigrams, model_bigrams).mean())


def compute_span_coverage(system: PhraseBasedSystem, source: TokenizedCorpus) -> float:
    """Return the fraction of multi-token spans of merged `source` in the tables of `system`."""
    merged_source = system.merge_source_mwes(SourceBatch(source)).text
    spans = merged_source.enumerate_spans(MAX_SPAN_TOKENS)
    span_keys = spans.compute_hashes()
    is_in_table = np.zeros(len(spans), bool)
    for decoding_path in system.model.decoding_paths:
        _, row_counts = decoding_path.table.find_row_ranges(span_keys)
        is_in_table |= row_counts > 0
    return float(is_in_table[spans.lengths > 1].mean())


def print_system_row(run_directory: str, system_name: str, comparison: SystemComparison) -> None:
    """Print the four columns of `system_name` in `run_directory`, on `comparison`'s test set."""
    pipeline = smtmwe.load_translator(run_directory, system_name)
    system = require_type(pipeline.translator, PhraseBasedTranslator).system
    source = pipeline.text_processors.source.preprocess_lines(comparison.source_lines)
    reference = pipeline.text_processors.target.preprocess_lines(comparison.references[0])
    merged_reference = system.merger.target.merge_corpus(reference) if system.merger else reference
    word_count = len(reference.word_ids)

    is_unmerged = merged_reference.compute_vocabulary_mask(
        lambda token: MERGE_SEPARATOR not in token
    )
    merged_fraction = 1 - is_unmerged[merged_reference.word_ids].sum() / word_count
    language_model = require_type(system.model.language_models.models[0], NgramModel)
    unseen_fraction = compute_unseen_bigram_fraction(language_model, merged_reference)
    output = next(scored.outputs[0] for scored in comparison.systems if scored.name == system_name)
    copied_count = sum(
        phrase.startswith("copied") for line_phrases in output.phrases for phrase in line_phrases
    )
    print(
        f"  {system_name:18} {merged_fraction:6.1%} {unseen_fraction:6.1%}"
        f" {copied_count / word_count:6.1%} {compute_span_coverage(system, source):6.1%}"
    )


@click.command(help=__doc__)
@click.argument("run_directories", metavar="RUN...", nargs=-1)
def main(run_directories: tuple[str, ...]) -> None:
    for run_directory in run_directories:
        comparison = smtmwe.load_report(run_directory).comparisons[0]
        print(run_directory)
        for system_name in SYSTEM_NAMES:
            print_system_row(run_directory, system_name, comparison)


if __name__ == "__main__":
    main()
