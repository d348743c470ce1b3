"""Plans the steps that build the phrase tables of a `SystemSpec`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from smtmwe.alignment.aligner import align_bitext
from smtmwe.alignment.expectation_maximization import AlignerConfig
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.errors import UserError
from smtmwe.kernels.arrays import MISSING, Float32Array, Float64Array
from smtmwe.mwe.dictionary.mwe_dictionary import MweDictionary
from smtmwe.mwe.retokenization import BilingualMerger, align_merged_bitext, split_merged_phrases
from smtmwe.smt.domain_weighting import compute_domain_weights
from smtmwe.smt.phrases.chunks import sort_table
from smtmwe.smt.phrases.merging import (
    compute_average_reordering_scores,
    copy_reordering_scores,
    merge_with_fill_up,
    merge_with_floor_scores,
)
from smtmwe.smt.phrases.multi_alignment import MweFeatureScorer, train_multi_alignment_table
from smtmwe.smt.phrases.table import STANDARD_SCORE_COUNT, PhraseTable, to_log_scores
from smtmwe.smt.phrases.verbatim_filter import filter_verbatim_mismatches
from smtmwe.system_spec import (
    CorpusTable,
    DictionaryTable,
    MultiAlignmentTable,
    SystemSpec,
    TableCombination,
)
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.workflow.steps import Step, create_cached_step

type PhraseTablePlanner = Callable[[Step[Bitext]], Step[PhraseTable]]
type _TableSpec = CorpusTable | MultiAlignmentTable | DictionaryTable

_UNSEEN_PAIR_PENALTY = 8
"""For a dictionary entry that the trained table lacks."""
_ADDITIONAL_ALIGNER_CONFIGS = (
    AlignerConfig(stem_length=0, null_probability=0.2),
    AlignerConfig(stem_length=3, null_probability=0.003),
)
"""Added to the default: a sparse alignment of full words, and a dense one of short stems."""


def plan_phrase_tables(
    system_spec: SystemSpec,
    dev_corpus: Step[Bitext],
    plan_table: PhraseTablePlanner,
    enable_pruning: bool,
) -> tuple[tuple[Step[PhraseTable], ...], tuple[str, ...]]:
    """Plan one phrase table for each decoding path.

    Args:
        system_spec: Lists the tables, and says how they combine.
        dev_corpus: Defines the domain for a `MultiAlignmentTable`.
        plan_table: The engine's method that plans a table from a bitext, for a `CorpusTable`.
        enable_pruning: Whether to prune a `MultiAlignmentTable`.

    Returns:
        The tables' steps, and their display names in the same order.
    """
    _validate_table_specs(system_spec)
    combination = system_spec.table_combination
    trained_tables: dict[_TableSpec, Step[PhraseTable]] = {}
    for table_spec in system_spec.tables:
        if isinstance(table_spec, CorpusTable):
            trained_tables[table_spec] = _plan_corpus_table(table_spec, system_spec, plan_table)
        elif isinstance(table_spec, MultiAlignmentTable):
            trained_tables[table_spec] = _plan_multi_alignment_table(
                table_spec, dev_corpus, enable_pruning
            )
    main_table = next(iter(trained_tables.values()))

    def plan_table_from_spec(table_spec: _TableSpec) -> Step[PhraseTable]:
        if not isinstance(table_spec, DictionaryTable):
            return trained_tables[table_spec]
        return create_cached_step(
            "tables",
            _build_dictionary_table,
            table_spec.dictionary,
            system_spec.merger,
            main_table,
            combination,
        )

    tables = tuple(map(plan_table_from_spec, system_spec.tables))
    if combination is TableCombination.EITHER:
        return tables, tuple(map(_get_table_name, system_spec.tables))
    merge = merge_with_floor_scores if combination is TableCombination.BOTH else merge_with_fill_up
    merged_table = create_cached_step("tables", merge, *tables)
    return (merged_table,), ("merged table",)


def plan_domain_weights(bitext: Step[Bitext], dev_corpus: Step[Bitext]) -> Step[Float64Array]:
    """Return the step that weights each pair of `bitext` by source similarity to `dev_corpus`."""
    return create_cached_step(
        "tables",
        compute_domain_weights,
        bitext.get_attribute("source"),
        dev_corpus.get_attribute("source"),
    )


def _validate_table_specs(system_spec: SystemSpec) -> None:
    if all(isinstance(table_spec, DictionaryTable) for table_spec in system_spec.tables):
        raise UserError(
            "`SystemSpec.tables` has no table that is trained on a corpus. "
            "Add a CorpusTable or a MultiAlignmentTable."
        )
    combination = system_spec.table_combination
    if combination is not TableCombination.EITHER and len(system_spec.tables) != 2:
        raise UserError(
            f"The table combination {combination.value!r} merges exactly two tables; "
            f"`SystemSpec.tables` has {len(system_spec.tables)}."
        )


def _get_table_name(table_spec: _TableSpec) -> str:
    if isinstance(table_spec, DictionaryTable):
        return "dictionary"
    if isinstance(table_spec, CorpusTable) and table_spec.merger:
        return "joined table"
    return "table"


def _plan_multi_alignment_table(
    table_spec: MultiAlignmentTable, dev_corpus: Step[Bitext], enable_pruning: bool
) -> Step[PhraseTable]:
    bitext = table_spec.corpus
    alignments = [create_cached_step("align", align_bitext, bitext)]
    for aligner_config in _ADDITIONAL_ALIGNER_CONFIGS:
        alignments.append(create_cached_step("align", align_bitext, bitext, aligner_config))
    mwe_resources = None
    if evidence := table_spec.mwe_evidence:
        alignments.append(create_cached_step("align", align_merged_bitext, bitext, evidence.merger))
        mwe_resources = (evidence.dictionary, evidence.collocations)
    return create_cached_step(
        "tables",
        _build_multi_alignment_table,
        bitext,
        tuple(alignments),
        plan_domain_weights(bitext, dev_corpus),
        mwe_resources,
        enable_pruning,
    )


def _build_multi_alignment_table(
    bitext: Bitext,
    alignments: Sequence[WordAlignment],
    domain_weights: Float64Array,
    mwe_resources: tuple[MweDictionary, tuple[TokenizedCorpus, TokenizedCorpus]] | None,
    enable_pruning: bool,
) -> PhraseTable:
    """Train the table. `mwe_resources` has the arguments of its `MweFeatureScorer`, if any."""
    mwe_scorer = MweFeatureScorer(*mwe_resources) if mwe_resources else None
    return train_multi_alignment_table(
        bitext, alignments, domain_weights, mwe_scorer, enable_pruning
    )


def _plan_corpus_table(
    table_spec: CorpusTable, system_spec: SystemSpec, plan_table: PhraseTablePlanner
) -> Step[PhraseTable]:
    bitext = table_spec.corpus
    if merger := table_spec.merger or system_spec.merger:
        bitext = create_cached_step("prepare", BilingualMerger.merge_bitext, merger, bitext)
    table = plan_table(bitext)
    if table_spec.merger:
        return create_cached_step("tables", _split_table_phrases, table)
    return table


def _split_table_phrases(table: PhraseTable) -> PhraseTable:
    """Return `table` with each merged MWE token split into its words."""
    sources = split_merged_phrases(table.sources)
    targets = split_merged_phrases(table.targets)
    return sort_table(
        replace(table, source_keys=sources.compute_hashes(), sources=sources, targets=targets)
    )


def _build_dictionary_table(
    dictionary: MweDictionary,
    merger: BilingualMerger | None,
    main_table: PhraseTable,
    combination: TableCombination,
) -> PhraseTable:
    """Return the entries of `dictionary` as a table, with reordering scores from `main_table`."""
    entries = merger.merge_bitext(dictionary.pairs) if merger else dictionary.pairs
    scores = to_log_scores(dictionary.scores)[:, None]
    table = PhraseTable.from_phrases(entries.source.to_spans(), entries.target.to_spans(), scores)
    table = filter_verbatim_mismatches(table)
    if combination is TableCombination.EITHER:
        table = replace(table, scores=_compute_dictionary_features(table, main_table))
    return copy_reordering_scores(table, main_table, compute_average_reordering_scores(main_table))


def _compute_dictionary_features(table: PhraseTable, main_table: PhraseTable) -> Float32Array:
    """Return the scores of the dictionary `table`, followed by three more columns.

    These are the sum of the pair's four standard scores in `main_table`, a constant penalty, and
    a further penalty if `main_table` lacks the pair. With them, tuning starts from the baseline,
    and a rare variant of an entry does not rank as high as its lemma.
    """
    main_rows = main_table.find_matching_rows(table)
    is_seen = main_rows != MISSING
    main_score_sums = np.zeros(len(table))
    main_scores = main_table.scores[main_rows[is_seen], :STANDARD_SCORE_COUNT]
    main_score_sums[is_seen] = main_scores.sum(axis=1)
    constant_penalties = -np.ones(len(table))
    unseen_penalties = np.where(is_seen, 0, -_UNSEEN_PAIR_PENALTY)
    columns = (table.scores, main_score_sums, constant_penalties, unseen_penalties)
    return np.column_stack(columns).astype(np.float32)
