"""Word alignment, phrase extraction and language model training with the Moses programs.

The results are read into this package's types, so that the step cache, table merging and the run
directory work as they do for the embedded engine.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.errors import UserError
from smtmwe.kernels.parallel import get_thread_count
from smtmwe.moses.formats.arpa import read_arpa
from smtmwe.moses.formats.phrase_tables import read_phrase_table, read_reordering_table
from smtmwe.moses.tools import MosesTools, create_work_directory
from smtmwe.smt.lm.model import NgramModel
from smtmwe.smt.phrases.merging import copy_reordering_scores
from smtmwe.smt.phrases.table import REORDERING_SCORE_COUNT, PhraseTable
from smtmwe.smt.phrases.verbatim_filter import filter_verbatim_mismatches
from smtmwe.storage.files import InputFile, check_equal_line_counts, split_lines
from smtmwe.text.column_writer import create_phrase_column, render_columns
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

_SYMMETRIZATION_HEURISTIC = "grow-diag-final-and"
_PHRASE_SCORE_COUNT = 4
_LMPLZ_MEMORY_LIMIT = "1G"

# Step numbers of `train-model.perl`.
_SYMMETRIZATION_STEP = 3
_LEXICAL_TABLE_STEP = 4
_REORDERING_MODEL_STEP = 7

# The files that `train-model.perl` writes, relative to the work directory.
_ALIGNMENT_FILE = f"model/aligned.{_SYMMETRIZATION_HEURISTIC}"
_PHRASE_TABLE_FILE = "model/phrase-table.gz"
_REORDERING_TABLE_FILE = "model/reordering-table.wbe-msd-bidirectional-fe.gz"


def serialize_corpus(corpus: TokenizedCorpus) -> bytes:
    """Return `corpus` as UTF-8, with one sentence on each line and spaces between tokens."""
    return b"".join(render_columns([create_phrase_column(corpus.to_spans())], ""))


def align_with_mgiza(tools: MosesTools, bitext: Bitext) -> WordAlignment:
    """Return the symmetrised word alignment of `bitext`, from the MGIZA of `tools`."""
    arguments = [
        *("-last-step", _SYMMETRIZATION_STEP),
        "-mgiza",
        *("-mgiza-cpus", get_thread_count()),
        *("-external-bin-dir", tools.get_program_directory("mgiza")),
    ]
    with create_work_directory() as work_directory:
        _run_train_model(
            tools, work_directory, bitext, arguments, expected_outputs=[_ALIGNMENT_FILE]
        )
        alignment_lines = InputFile.from_path(work_directory / _ALIGNMENT_FILE).read_lines()
        return _parse_alignment(alignment_lines, bitext)


def align_with_fast_align(tools: MosesTools, bitext: Bitext) -> WordAlignment:
    """Return the symmetrised word alignment of `bitext`, from the `fast_align` of `tools`."""
    columns = [create_phrase_column(side.to_spans()) for side in (bitext.source, bitext.target)]
    with create_work_directory() as work_directory:
        (work_directory / "pairs").write_bytes(b"".join(render_columns(columns, " ||| ")))
        for direction, direction_flags in (("forward", []), ("reverse", ["-r"])):
            arguments = ["-i", "pairs", "-d", "-o", "-v", *direction_flags]
            directed_alignment = tools.run_tool(work_directory, "fast_align", *arguments)
            (work_directory / direction).write_bytes(directed_alignment)
        arguments = ["-i", "forward", "-j", "reverse", "-c", _SYMMETRIZATION_HEURISTIC]
        symmetrized_alignment = tools.run_tool(work_directory, "atools", *arguments)
        return _parse_alignment(split_lines(symmetrized_alignment.decode()), bitext)


def train_moses_phrase_table(
    tools: MosesTools, bitext: Bitext, alignment: WordAlignment
) -> PhraseTable:
    """Return the phrase table, with reordering scores, of `bitext` and its `alignment`.

    The `train-model.perl` of `tools` extracts it, and the verbatim filter is then applied.
    """
    arguments = [
        *("-first-step", _LEXICAL_TABLE_STEP),
        *("-last-step", _REORDERING_MODEL_STEP),
        *("-reordering", "msd-bidirectional-fe"),
    ]
    expected_outputs = [_PHRASE_TABLE_FILE, _REORDERING_TABLE_FILE]
    with create_work_directory() as work_directory:
        (work_directory / "model").mkdir()
        (work_directory / _ALIGNMENT_FILE).write_bytes(b"".join(alignment.render_blocks()))
        _run_train_model(tools, work_directory, bitext, arguments, expected_outputs)
        table = read_phrase_table(work_directory / _PHRASE_TABLE_FILE, _PHRASE_SCORE_COUNT)
        reordering_table = read_reordering_table(work_directory / _REORDERING_TABLE_FILE)
    if len(table) == 0 or len(table) != len(reordering_table):
        raise UserError(
            f"train-model.perl wrote {len(table):,} phrase pairs, and reordering scores for "
            f"{len(reordering_table):,}. Check that the temporary directory has free space."
        )
    table = copy_reordering_scores(table, reordering_table, np.zeros(REORDERING_SCORE_COUNT))
    return filter_verbatim_mismatches(table)


def train_kenlm_model(tools: MosesTools, corpus: TokenizedCorpus, order: int) -> NgramModel:
    """Return the n-gram model of `order` that the `lmplz` of `tools` estimates from `corpus`."""
    with create_work_directory() as work_directory:
        tools.run_tool(
            work_directory,
            "lmplz",
            *("-o", order),
            *("-S", _LMPLZ_MEMORY_LIMIT),
            *("-T", work_directory),
            "--discount_fallback",
            *("--arpa", "lm.arpa"),
            stdin=serialize_corpus(corpus),
            expected_outputs=["lm.arpa"],
        )
        return read_arpa(work_directory / "lm.arpa")


def _run_train_model(
    tools: MosesTools,
    work_directory: Path,
    bitext: Bitext,
    step_arguments: Sequence[object],
    expected_outputs: Sequence[str],
) -> None:
    """Write `bitext` to `work_directory`, and run `train-model.perl` with `step_arguments`."""
    (work_directory / "corpus.f").write_bytes(serialize_corpus(bitext.source))
    (work_directory / "corpus.e").write_bytes(serialize_corpus(bitext.target))
    tools.run_tool(
        work_directory,
        "train-model.perl",
        *("-root-dir", work_directory),
        *("-corpus", work_directory / "corpus"),
        *("-f", "f"),
        *("-e", "e"),
        *("-alignment", _SYMMETRIZATION_HEURISTIC),
        *("-cores", get_thread_count()),
        *step_arguments,
        expected_outputs=expected_outputs,
    )


def _parse_alignment(alignment_lines: list[str], bitext: Bitext) -> WordAlignment:
    check_equal_line_counts("The aligner's output", len(alignment_lines), "its input", len(bitext))
    return WordAlignment.from_lines(alignment_lines)
