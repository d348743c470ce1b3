"""Steps that add synthetic sentence pairs with idioms to the training corpus. Imports PyTorch."""

from dataclasses import dataclass
from typing import NamedTuple

from smtmwe.corpus.sources import RawCorpus
from smtmwe.corpus.splits import DataSplits
from smtmwe.evaluation.reference_mwes import ReferenceMwe, ReferenceMweSet
from smtmwe.experiment.neural_engines import create_chat_model
from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.steps.data import DataSteps
from smtmwe.formats.spreadsheets import serialize_rows
from smtmwe.mwe.matcher import find_expressions
from smtmwe.neural.augmentation import (
    FilteredIdiomPairs,
    IdiomSelection,
    filter_synthetic_pairs,
    generate_pairs_by_prompting,
    generate_pairs_by_substitution,
    select_idioms,
)
from smtmwe.text.language_pair import LanguagePair
from smtmwe.workflow.steps import Step, create_cached_step


@dataclass(frozen=True)
class AugmentationSummary:
    """What one augmentation method adds to the run directory and to the report."""

    file_texts: dict[str, str]
    """The content of each TSV file, by file name."""
    note: str


class AugmentationSteps(NamedTuple):
    """The steps of one augmentation method."""

    filtered_pairs: Step[FilteredIdiomPairs]
    summary: Step[AugmentationSummary]


def plan_augmentation(
    method: str, options: RunOptions, data_steps: DataSteps, idioms: Step[RawCorpus]
) -> AugmentationSteps:
    """Return the steps that generate, filter and summarize synthetic pairs.

    Args:
        method: `written` prompts a chat model; `slotted` substitutes idioms into training pairs.
        options: The numbers of idioms and pairs, the seed and the chat model.
        data_steps: The corpus of the run.
        idioms: The idioms to select from, and their translations.
    """
    language_pair = data_steps.training_steps.language_pair
    train_corpus = data_steps.all_splits.get_attribute("train")
    selection = create_cached_step(
        "augment", select_idioms, idioms, train_corpus, language_pair.source, options.idiom_count
    )
    selected_idioms = selection.get_attribute("idioms")
    if method == "written":
        synthetic_pairs = create_cached_step(
            "augment",
            generate_pairs_by_prompting,
            selected_idioms,
            create_chat_model(options),
            language_pair,
            options.idiom_sentences,
            options.seed,
        )
    else:
        synthetic_pairs = create_cached_step(
            "augment",
            generate_pairs_by_substitution,
            selected_idioms,
            train_corpus,
            data_steps.training_steps.text_processors,
            options.idiom_sentences,
            options.seed,
        )
    filtered_pairs = create_cached_step(
        "augment",
        filter_synthetic_pairs,
        synthetic_pairs,
        data_steps.all_splits,
        language_pair,
        options.max_length,
    )
    summary = create_cached_step(
        "augment", _summarize_augmentation, method, selection, filtered_pairs, language_pair
    )
    return AugmentationSteps(filtered_pairs, summary)


def find_reference_idioms(
    idioms: RawCorpus, splits: DataSplits, test_index: int, language_pair: LanguagePair
) -> ReferenceMweSet:
    """Return the occurrences of `idioms` in the test set `test_index` of `splits`.

    An occurrence counts only if the reference contains the idiom's listed translation. Both sides
    match in any inflection of their language in `language_pair`.
    """
    test_set = splits.test_sets[test_index]
    source_matches = find_expressions(test_set.source, idioms.source, language_pair.source)
    target_matches = find_expressions(test_set.target, idioms.target, language_pair.target)
    reference_mwes = []
    for sentence_index, source_line in enumerate(test_set.source):
        target_line = test_set.target[sentence_index]
        translations_by_idiom = {
            match.expression_index: target_line[match.start : match.end]
            for match in target_matches[sentence_index]
        }
        # An idiom that is listed with several translations yields one MWE for its source span.
        translations_by_span = {
            (match.start, match.end): translations_by_idiom[match.expression_index]
            for match in source_matches[sentence_index]
            if match.expression_index in translations_by_idiom
        }
        reference_mwes += [
            ReferenceMwe(sentence_index, source_line[start:end], translation)
            for (start, end), translation in translations_by_span.items()
        ]
    return ReferenceMweSet(reference_mwes, is_derived=False)


def group_by_augmentation_coverage(
    mwes: ReferenceMweSet, method: str, filtered_pairs: FilteredIdiomPairs, source_language: str
) -> ReferenceMweSet:
    """Return `mwes`, each grouped as `seen` or `unseen` in the pairs of the augmentation `method`.

    An MWE is seen if it contains an idiom for which `filtered_pairs` retains a pair, in any
    inflection of `source_language`.
    """
    augmented_idioms = list(dict.fromkeys(filtered_pairs.retained.idioms.source))
    mwe_sources = [mwe.source for mwe in mwes.expressions]
    matches_by_mwe = find_expressions(mwe_sources, augmented_idioms, source_language)
    group_names = ["seen" if matches else "unseen" for matches in matches_by_mwe]
    return mwes.add_breakdown_groups(f"in {method} pairs", group_names)


def _summarize_augmentation(
    method: str,
    selection: IdiomSelection,
    filtered_pairs: FilteredIdiomPairs,
    language_pair: LanguagePair,
) -> AugmentationSummary:
    idioms = selection.idioms
    pairs = filtered_pairs.retained.pairs
    pair_idioms = filtered_pairs.retained.idioms.source
    idiom_rows = zip(idioms.source, idioms.target, selection.corpus_counts, strict=True)
    pair_rows = zip(pairs.source, pairs.target, pair_idioms, strict=True)
    file_texts = {
        "idioms.tsv": serialize_rows([("source", "target", "count"), *idiom_rows]),
        f"{method}-pairs.tsv": serialize_rows([(*language_pair, "idiom"), *pair_rows]),
    }
    note = (
        f"Kept {len(pairs):,} {method} pairs, "
        f"for {len(set(pair_idioms)):,} of {len(idioms):,} idioms."
    )
    dropped_counts = filtered_pairs.dropped_counts
    if dropped_counts:
        reasons = ", ".join(f"{count:,} with {reason}" for reason, count in dropped_counts.items())
        note += f" Dropped: {reasons}."
    return AugmentationSummary(file_texts, note)
