"""Tuning with `mert-moses.pl` and translating with `moses`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from smtmwe.kernels.arrays import Float64Array, get_segment_ids
from smtmwe.kernels.parallel import get_thread_count
from smtmwe.moses.export import write_moses_model
from smtmwe.moses.formats.ini import MosesIni
from smtmwe.moses.tools import MosesTools, create_work_directory
from smtmwe.moses.training import serialize_corpus
from smtmwe.mwe.retokenization import MERGE_SEPARATOR
from smtmwe.smt.translator import PhraseBasedSystem
from smtmwe.smt.tuning.tuning_loop import TuningResult
from smtmwe.storage.files import check_equal_line_counts, split_lines
from smtmwe.text.constraints import InputTranslationOption
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.types import NbestBatch, SourceBatch

_SEGMENTED_PHRASE_PATTERN = re.compile(r"(.*?) ?\|(\d+)-(\d+)\| ?")
"""In the output of `-report-segmentation`: a target phrase, and its first and last source index."""
_MERT_RANDOM_RESTART_COUNT = 3


def tune_with_moses(
    tools: MosesTools,
    system: PhraseBasedSystem,
    dev_corpus: Bitext,
    seed: tuple[int, ...],
    max_iterations: int,
) -> TuningResult:
    """Tune the weights of `system` with `mert-moses.pl`, starting from the default weights.

    Args:
        tools: The Moses programs.
        system: The system to tune.
        dev_corpus: The tuning set. Pairs with an empty source are skipped.
        seed: The seed from which that of MERT's random restarts is drawn.
        max_iterations: The limit on MERT's iterations.

    Returns:
        The weights of the iteration with the best dev score, and each iteration's dev BLEU.
    """
    dev_corpus = dev_corpus.select_sentences(dev_corpus.source.lengths > 0)
    source = system.merge_source_mwes(SourceBatch(dev_corpus.source)).text
    initial_weights = system.model.feature_layout.create_default_weights()
    with create_work_directory() as work_directory:
        _write_binarized_model(tools, system, initial_weights, work_directory, source)
        (work_directory / "dev.f").write_bytes(serialize_corpus(source))
        (work_directory / "dev.e").write_bytes(serialize_corpus(dev_corpus.target))
        arguments = _build_mert_arguments(tools, work_directory, seed, max_iterations)
        if system.merger:  # BLEU must count words, not merged tokens.
            arguments += ["--transform-decoded-file", f"sed 's/{MERGE_SEPARATOR}/ /g'"]
        tools.run_tool(
            work_directory,
            "mert-moses.pl",
            *arguments,
            expected_outputs=["mert/moses.ini", "mert/run1.out"],
        )
        dev_bleu_curve = []
        output_paths = (work_directory / f"mert/run{iteration}.out" for iteration in count(1))
        for output_path in takewhile(Path.exists, output_paths):
            hypotheses = TokenizedCorpus.from_string(output_path.read_text("utf-8"))
            dev_bleu_curve.append(system.compute_dev_bleu(hypotheses, dev_corpus))
        weights, _ = MosesIni(work_directory / "mert/moses.ini").get_weights_and_columns()
        return TuningResult(weights, dev_bleu_curve)


def _build_mert_arguments(
    tools: MosesTools, work_directory: Path, seed: tuple[int, ...], max_iterations: int
) -> list[object]:
    program_directory = tools.get_program_directory("moses")
    thread_count = get_thread_count()
    mert_seed = np.random.default_rng(seed).integers(2**31)
    return [
        work_directory / "dev.f",
        work_directory / "dev.e",
        program_directory / "moses",
        work_directory / "moses.ini",
        *("--mertdir", program_directory),
        *("--working-dir", work_directory / "mert"),
        *("--threads", thread_count),
        *("--decoder-flags", f"-threads {thread_count} -v 0"),
        "--no-filter-phrase-table",
        *("--random-restarts", _MERT_RANDOM_RESTART_COUNT),
        *("--maximum-iterations", max_iterations),
        *("--mertmertargs", f"-r {mert_seed}"),
        "--return-best-dev",
    ]


@dataclass(frozen=True)
class MosesTranslator:
    """Translates with the `moses` program, given a phrase-based system and its tuned weights."""

    tools: MosesTools
    system: PhraseBasedSystem
    weights: Float64Array
    provides_alignment = True

    def translate_batch(self, batch: SourceBatch) -> NbestBatch:
        """Return one hypothesis for each sentence of `batch`, with its phrase segmentation."""
        merged_batch = self.system.merge_source_mwes(batch)
        source = merged_batch.text
        term_options = [
            option
            for constraint in merged_batch.term_constraints
            for option in constraint.to_translation_options()
        ]
        output_lines = self._run_decoder(source, term_options)
        check_equal_line_counts("The output of moses", len(output_lines), "its input", len(source))
        hypotheses = NbestBatch.from_phrases(list(map(_parse_segmentation, output_lines)), "moses")
        sentence_indices = get_segment_ids(hypotheses.phrase_offsets)
        merged_spans = hypotheses.source_spans.clip(max=source.lengths[sentence_indices, None])
        return replace(
            hypotheses,
            source_spans=self.system.convert_to_word_spans(source, sentence_indices, merged_spans),
            phrases=self.system.split_merged_tokens(hypotheses.phrases),
        )

    def _run_decoder(
        self, source: TokenizedCorpus, term_options: Sequence[InputTranslationOption]
    ) -> list[str]:
        """Return the lines that `moses` writes for `source`."""
        arguments = [
            *("-f", "moses.ini"),
            *("-threads", get_thread_count()),
            *("-v", 0),
            "-report-segmentation",
            *("-xml-input", "exclusive"),
        ]
        xml_input = _render_xml_input(source, term_options)
        with create_work_directory() as work_directory:
            _write_binarized_model(self.tools, self.system, self.weights, work_directory, source)
            output = self.tools.run_tool(work_directory, "moses", *arguments, stdin=xml_input)
        return split_lines(output.decode())


def _parse_segmentation(output_line: str) -> list[tuple[str, int, int]]:
    """Return each phrase of `output_line` in the form that `NbestBatch.from_phrases` takes."""
    return [
        (phrase, int(first_index), int(last_index) + 1)
        for phrase, first_index, last_index in _SEGMENTED_PHRASE_PATTERN.findall(output_line)
    ]


def _write_binarized_model(
    tools: MosesTools,
    system: PhraseBasedSystem,
    weights: Float64Array,
    work_directory: Path,
    source: TokenizedCorpus,
) -> None:
    """Write `system` to `work_directory`, filtered for `source`, with binary language models."""
    write_moses_model(system, weights, work_directory, source, use_relative_paths=False)
    # Moses detects a binary language model by its content, so each can replace its ARPA file.
    for arpa_path in sorted(work_directory.glob("*.arpa")):
        tools.run_tool(
            work_directory, "build_binary", arpa_path.name, "binary", expected_outputs=["binary"]
        )
        (work_directory / "binary").replace(arpa_path)


def _render_xml_input(
    source: TokenizedCorpus, term_options: Sequence[InputTranslationOption]
) -> bytes:
    """Return `source` with Moses' XML markup for `term_options`, which must all be exclusive."""
    options_by_span = defaultdict(list)
    for option in term_options:
        options_by_span[option.sentence_index, option.start, option.end].append(option)
    sentences = source.to_token_lists()
    for (sentence_index, start, end), span_options in options_by_span.items():
        translations = "||".join(option.translation for option in span_options)
        probabilities = "||".join(f"{np.exp(option.log_prob):g}" for option in span_options)
        opening_tag = f'<term translation="{translations}" prob="{probabilities}">'
        tokens = sentences[sentence_index]
        tokens[start] = f"{opening_tag} {tokens[start]}"
        tokens[end - 1] += " </term>"
    return "".join(" ".join(tokens) + "\n" for tokens in sentences).encode()
