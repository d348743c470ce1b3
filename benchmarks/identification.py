"""The recall of the lexicon identifier on raw text, and the speed of identifiers.

python benchmarks/identification.py idioms
python benchmarks/identification.py speed MODEL
"""

import ast
import tempfile
import time
from pathlib import Path

import click
from measurement import DATA_DIRECTORY, read_lines, write_lines

import smtmwe
from smtmwe.experiment.identifiers import open_identifier
from smtmwe.formats.cupt import CuptSentence, read_cupt
from smtmwe.storage.files import InputFile

WARM_UP_SENTENCE_COUNT = 10

type CharSpan = tuple[int, int]


def select_covered_spans(
    gold_spans: list[CharSpan], mention_spans: list[CharSpan]
) -> list[CharSpan]:
    """Return the `gold_spans` of which the extent of `mention_spans` covers at least half."""
    mention_start, _ = mention_spans[0]
    _, mention_end = mention_spans[-1]
    return [
        (start, end)
        for start, end in gold_spans
        if 2 * (min(end, mention_end) - max(start, mention_start)) >= end - start
    ]


def print_identifier_speed(
    label: str, sentences: list[CuptSentence], model_path: Path | None, lexicon_path: Path | None
) -> None:
    """Print under `label` the speed of `model_path` or `lexicon_path` on `sentences`."""
    identifier = open_identifier(model_path, lexicon_path, "en")
    identifier(sentences[:WARM_UP_SENTENCE_COUNT])
    start_time = time.process_time()
    identifier(sentences)
    cpu_seconds = time.process_time() - start_time
    word_count = sum(len(sentence.rows) for sentence in sentences)
    print(f"{label}: {word_count / cpu_seconds:,.0f} words a CPU second")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("idioms")
def benchmark_idioms() -> None:
    """Count the gold spans that a mention covers at least half of, and list the other mentions."""
    corpus_directory = DATA_DIRECTORY / "idioms-en-fr"
    idioms = set()
    gold_spans_by_line: dict[int, list[CharSpan]] = {}
    for line_number, line in enumerate(read_lines(corpus_directory / "spans.tsv"), 1):
        idiom, source_spans, *_ = line.split("\t")
        idioms.add(idiom)
        gold_spans_by_line[line_number] = ast.literal_eval(source_spans)
    with tempfile.TemporaryDirectory() as work_directory:
        lexicon_path = Path(work_directory, "idioms.txt")
        write_lines(lexicon_path, idioms)
        mentions = smtmwe.identify(corpus_directory / "test.en", lexicon=lexicon_path)

    recalled_spans: set[tuple[int, CharSpan]] = set()
    unmatched_mwes = []
    for mention in mentions.itertuples():
        covered_spans = select_covered_spans(gold_spans_by_line[mention.sentence], mention.spans)
        recalled_spans.update((mention.sentence, span) for span in covered_spans)
        if not covered_spans:
            unmatched_mwes.append(mention.mwe)
    gold_span_count = sum(map(len, gold_spans_by_line.values()))
    print(
        f"{len(recalled_spans)} of {gold_span_count} spans; "
        f"{len(unmatched_mwes)} of {len(mentions)} mentions are elsewhere:"
    )
    print(*unmatched_mwes, sep="; ")


@main.command("speed")
@click.argument("model_path", metavar="MODEL", type=Path)
def benchmark_speed(model_path: Path) -> None:
    """Time WordNet's lexicon and the trained MODEL on the English Web Treebank."""
    treebank_file = InputFile.from_path(DATA_DIRECTORY / "treebanks/en_ewt-train.conllu.gz")
    sentences = list(read_cupt(treebank_file))
    wordnet_path = DATA_DIRECTORY / "wordnet-mwes/mwes.tsv.gz"
    print_identifier_speed("lexicon", sentences, model_path=None, lexicon_path=wordnet_path)
    print_identifier_speed("fast", sentences, model_path=model_path, lexicon_path=None)


if __name__ == "__main__":
    main()
