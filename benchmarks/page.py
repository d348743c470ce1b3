"""The load time of a large report: 17 systems, 5,000 sentences and 90,000 dictionary entries.

python benchmarks/page.py DICTIONARY.tsv

Each system's output is the reference with random words replaced, so the scores are meaningless.
"""

import csv
import random
import shutil
import tempfile
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median

import click
from measurement import DATA_DIRECTORY, read_lines, write_lines
from playwright.sync_api import Browser, sync_playwright

import smtmwe
from smtmwe.report.results import Report
from smtmwe.runs.directory import MAX_ROWS_WITH_EXAMPLES

SYSTEM_COUNT = 17
SENTENCE_COUNT = 5000
MAX_DICTIONARY_ROWS = 90_000
WORD_REPLACEMENT_PROBABILITY = 0.15
REPETITION_COUNT = 5
CHROMIUM_OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]


def replace_random_words(line: str, rng: random.Random) -> str:
    """Return `line` with some words replaced by words that `rng` draws from the same line."""
    words = line.split()
    return " ".join(
        rng.choice(words) if rng.random() < WORD_REPLACEMENT_PROBABILITY else word for word in words
    )


def read_dictionary_rows(dictionary_path: Path) -> list[list[object]]:
    """Return the first entries of a run's `dictionary_path`, as the report's rows."""
    rows: list[list[object]] = []
    with dictionary_path.open(encoding="utf-8") as stream:
        for record in islice(csv.DictReader(stream, delimiter="\t"), MAX_DICTIONARY_ROWS):
            score = round(float(record["score"]), 2)
            row = [record["source"], record["target"], score, int(record["count"]), record["class"]]
            if len(rows) < MAX_ROWS_WITH_EXAMPLES:
                row += [record["source_example"], record["target_example"]]
            rows.append(row)
    return rows


def build_synthetic_report(work_directory: Path) -> Report:
    """Return a comparison of corrupted references, whose files go to `work_directory`."""
    source_lines = read_lines(DATA_DIRECTORY / "pydocs-en-es/train.en.gz")[:SENTENCE_COUNT]
    references = read_lines(DATA_DIRECTORY / "pydocs-en-es/train.es.gz")[:SENTENCE_COUNT]
    write_lines(work_directory / "test.en", source_lines)
    write_lines(work_directory / "test.es", references)
    rng = random.Random(1)
    output_paths = [work_directory / f"system-{index}" for index in range(SYSTEM_COUNT)]
    for output_path in output_paths:
        write_lines(output_path, (replace_random_words(line, rng) for line in references))
    return smtmwe.compare(
        {path.name: path for path in output_paths},
        work_directory / "test.es",
        work_directory / "test.en",
        metric=["bleu"],
    )


def measure_load_seconds(browser: Browser, page_path: Path) -> float:
    """Return the time until `browser` shows the first sentences of `page_path` in a new tab."""
    tab = browser.new_page()
    start_time = time.perf_counter()
    tab.goto(page_path.as_uri())
    tab.wait_for_selector(".card")
    load_seconds = time.perf_counter() - start_time
    tab.close()
    return load_seconds


@click.command(help=__doc__)
@click.argument("dictionary_path", metavar="DICTIONARY.tsv", type=Path)
def main(dictionary_path: Path) -> None:
    dictionary_rows = read_dictionary_rows(dictionary_path)
    with tempfile.TemporaryDirectory() as work_directory, sync_playwright() as playwright:
        report = build_synthetic_report(Path(work_directory))
        details = replace(report.details, dictionary_rows=dictionary_rows)
        page_path = Path(work_directory, "page.html")
        smtmwe.write_page(replace(report, details=details), page_path)
        print(f"{len(dictionary_rows):,} entries, {page_path.stat().st_size / 1e6:.0f} MB")
        browsers = {
            "Chromium": playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=CHROMIUM_OFFLINE_FLAGS
            ),
            "Firefox": playwright.firefox.launch(
                executable_path=shutil.which("firefox-esr"), channel="moz-firefox"
            ),
        }
        for browser_name, browser in browsers.items():
            seconds = median(
                measure_load_seconds(browser, page_path) for _ in range(REPETITION_COUNT)
            )
            print(f"{browser_name}: a median of {seconds:.2f} s until the first sentences show")
            browser.close()


if __name__ == "__main__":
    main()
