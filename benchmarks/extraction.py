"""The speed of pattern extraction with association measures, from the treebank file to TSV.

python benchmarks/extraction.py
"""

import tempfile
import time
from pathlib import Path
from statistics import median

from measurement import DATA_DIRECTORY, SMTMWE_COMMAND, measure_command

import smtmwe
from smtmwe.cli.common import format_unquoted_tsv

ENGLISH_TREEBANK = DATA_DIRECTORY / "treebanks/en_ewt-train.conllu.gz"
LATVIAN_TREEBANK = DATA_DIRECTORY / "treebanks/lv_lvtb-test.conllu.gz"
MWETOOLKIT_PATTERNS = DATA_DIRECTORY.parent / "reference/mwetoolkit/patterns/14-multi.xml"
LEXICAL_PATTERN_COUNT = 500
REPETITION_COUNT = 3


def benchmark_patterns(label: str, treebank: Path, patterns: Path | str, tag_column: str) -> None:
    """Print the speed of matching `patterns` on `tag_column` of `treebank`, under `label`."""
    durations = []
    for _ in range(1 + REPETITION_COUNT):
        start_time = time.process_time()
        candidates = smtmwe.find_candidates(treebank, patterns, tags=tag_column)
        format_unquoted_tsv(candidates.to_columns())
        durations.append(time.process_time() - start_time)
    cpu_seconds = median(durations[1:])  # The first call includes start-up.
    words_per_second = len(candidates.corpus.surface.word_ids) / cpu_seconds
    command_usage = measure_command(
        *SMTMWE_COMMAND, "extract", treebank, "--patterns", patterns, "--tags", tag_column
    )
    print(
        f"{label}: {words_per_second:,.0f} words a CPU second, {len(candidates):,} candidates; "
        f"the command {command_usage.wall_seconds:.1f} s"
    )


def write_lexical_patterns(path: Path) -> None:
    """Write to `path` an adjective-noun pattern for each of the most frequent English heads."""
    head_lemmas = smtmwe.extract(ENGLISH_TREEBANK, "en").lemmas.str.split().str[-1]
    lemma_counts = head_lemmas[head_lemmas.str.isalpha()].value_counts()
    pattern_elements = "".join(
        f'<pat><w pos="ADJ"/><w lemma="{lemma}"/></pat>'
        for lemma in lemma_counts.index[:LEXICAL_PATTERN_COUNT]
    )
    path.write_text(f"<patterns>{pattern_elements}</patterns>", "utf-8")


def main() -> None:
    benchmark_patterns("14-multi.xml", ENGLISH_TREEBANK, MWETOOLKIT_PATTERNS, "upos")
    benchmark_patterns("lv", LATVIAN_TREEBANK, "lv", "xpos")
    with tempfile.TemporaryDirectory() as work_directory:
        patterns_path = Path(work_directory, "lexical.xml")
        write_lexical_patterns(patterns_path)
        label = f"{LEXICAL_PATTERN_COUNT} patterns"
        benchmark_patterns(label, ENGLISH_TREEBANK, patterns_path, "upos")


if __name__ == "__main__":
    main()
