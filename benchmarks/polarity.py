"""Polarity: memory sentences with a negation deleted or inserted, and their translations.

python benchmarks/polarity.py RUN [--count 300] [--no-memory] [--catalogues DIR] [--output FILE.tsv]

RUN is trained on catalogues/de, lv or cs, or on the *.mo.gz files in DIR, which may also be Slovak.
The judge shares nothing with smtmwe's check. It counts the negators in `NEGATOR_PATTERNS`. An
output is wrong if it has one and the edited source has none, or the reverse, or if it is the stored
translation of the unedited source. So the judge rejects a correct paraphrase, and can miss an
antonym that has no negator.
"""

import gettext
import gzip
import random
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
from measurement import DATA_DIRECTORY, write_lines

import smtmwe

NEGATOR_PATTERNS = {
    "de": r"nichts?|kein\w*|nie(?:mals)?|fehlgeschlagen|gescheitert"
    r"|un(?!ter|s\b|ser|i[cvkx])\w{3,}(?:ig|ich|bar|t|en)(?:e[mnrs]?)?",
    "lv": r"nav|ne|nē|ne(?!pieciešam|dēļ|kavēj|gatīv|kā\b|tīr|aizmirst|t\b|twork|w\b|xt\b"
    r"|sen(?:\b|[aāi])|sēj)\w{2,}",
    "cs": r"nikdy|nic|žádn\w+|ne|ne(?!bo\b|boť|boli\b|ž\b|chat|chá|cht|chte|děl[eií]\b|gativ|utrál"
    r"|t\b|twork|w\b|xt\b|dávn|j(?!s[oemt]|si\b|de\b|dou\b|edn))\w{2,}",
    "sk": r"nie|nikdy|nič|žiad(?:en|n\w+)|ne(?!ch\b|cha[ťjl]|chá|ž\b|sk[oô]r|dávn|de[ľl][aeiu]\b"
    r"|gatív|utrál|m[eč][ci]|ón|ustál|t\b|twork|w\b|xt\b)\w{2,}",
}
"""The negators of each target language, as entire words."""

_ENGLISH_NEGATIVE_PATTERN = re.compile(
    r"\b(?:not|cannot|\w+n['’]t|no|none|never|nothing|neither|nor|without|non-?\w+|fail\w*|missing"
    r"|un(?!der|til|it|ique)\w+|in(?:val|corr|compl|compat|suff|act|vis|dep|cons|fin)\w+|imposs\w+"
    r"|illegal|disabled?)\b",
    re.IGNORECASE,
)
_DELETIONS: Sequence[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\b([Cc]an)(?:not|['’]t)\b", r"\1"),
    (r"\b([Ww])on['’]t\b", r"\1ill"),
    (r"\bDo(?: not|n['’]t) (\w)", lambda match: match[1].upper()),
    (r"(\w)n['’]t\b", r"\1"),
    (r"(?<!\bor) not\b(?! only| yet)", ""),
]
"""Substitutions that remove a negation. The first that matches is applied."""
_AUXILIARY_PATTERN = re.compile(
    r"\b(?:is|are|was|were|will|can|could|should|must|(?:has|have)(?= been))\b(?= \w)"
)
_MIN_WORD_COUNT = 4
_MAX_WORD_COUNT = 25


class EditedSentence(NamedTuple):
    """A memory entry whose source has been given the opposite polarity."""

    source: str
    is_negated: bool
    stored_target: str


def read_memory_pairs(catalogue_directory: Path) -> dict[str, str]:
    """Return the singular entries of one line in the files of `catalogue_directory`."""
    targets_by_source = {}
    for path in sorted(catalogue_directory.glob("*.mo.gz")):
        with gzip.open(path) as file:
            catalog = vars(gettext.GNUTranslations(file))["_catalog"]
        for key, target in catalog.items():
            if isinstance(key, str) and "\n" not in key + target:
                targets_by_source[key.split("\x04")[-1]] = target
    return targets_by_source


def count_negators(text: str, language_code: str) -> int:
    """Return the number of negators of `language_code` in `text`, ignoring accelerator marks."""
    pattern = rf"\b(?:{NEGATOR_PATTERNS[language_code]})\b"
    return len(re.findall(pattern, re.sub("[_&]", "", text), re.IGNORECASE))


def reverse_polarity(source: str, is_negated: bool) -> str:
    """Return `source` without its negation if it `is_negated`, or else with one, if possible."""
    if not is_negated:
        return _AUXILIARY_PATTERN.sub(r"\g<0> not", source, count=1).replace("can not", "cannot")
    for pattern, replacement in _DELETIONS:
        if re.search(pattern, source):
            return re.sub(pattern, replacement, source, count=1)
    return source


def iterate_edited_sentences(
    catalogue_directory: Path, language_code: str
) -> Iterator[EditedSentence]:
    """Yield each entry in `catalogue_directory` that can be edited and judged."""
    targets_by_source = read_memory_pairs(catalogue_directory)
    for source, target in targets_by_source.items():
        negation_count = len(_ENGLISH_NEGATIVE_PATTERN.findall(re.sub("[_&]", "", source)))
        if negation_count > 1 or (not negation_count and count_negators(target, language_code)):
            continue
        edited_source = reverse_polarity(source, is_negated=negation_count == 1)
        has_usable_length = _MIN_WORD_COUNT <= len(source.split()) <= _MAX_WORD_COUNT
        if has_usable_length and edited_source not in targets_by_source:
            yield EditedSentence(edited_source, negation_count == 0, target)


def has_wrong_polarity(sentence: EditedSentence, translation: str, language_code: str) -> bool:
    """Return whether `translation`, in `language_code`, misses the edit of `sentence`."""
    is_negated = count_negators(translation, language_code) > 0
    return is_negated != sentence.is_negated or translation == sentence.stored_target


@click.command(help=__doc__)
@click.argument("run_directory", metavar="RUN")
@click.option("--count", "sample_size", default=300, help="The number of sentences for each edit.")
@click.option("--seed", default=0)
@click.option("--memory/--no-memory", "uses_memory", default=True)
@click.option("--catalogues", "catalogue_directory", type=Path, help="The memory of RUN.")
@click.option("--output", "output_path", type=Path, help="Write each judged translation here.")
def main(
    run_directory: str,
    sample_size: int,
    seed: int,
    uses_memory: bool,
    catalogue_directory: Path | None,
    output_path: Path | None,
) -> None:
    pipeline = smtmwe.load_translator(run_directory, memory=uses_memory)
    language_code = pipeline.language_pair.target
    default_directory = DATA_DIRECTORY / "catalogues" / language_code / "memory"
    sentences = list(
        iterate_edited_sentences(catalogue_directory or default_directory, language_code)
    )
    random.Random(seed).shuffle(sentences)
    rows = []
    for edit_name, is_negated in (("deleted", False), ("inserted", True)):
        sample = [sentence for sentence in sentences if sentence.is_negated == is_negated]
        sample = sample[:sample_size]
        results = pipeline.translate_messages([sentence.source for sentence in sample])
        wrong_count = silent_count = flagged_count = 0
        for sentence, result in zip(sample, results, strict=True):
            is_wrong = has_wrong_polarity(sentence, result.text, language_code)
            is_flagged = not result.text or any(issue.kind == "negation" for issue in result.issues)
            wrong_count += is_wrong
            silent_count += is_wrong and not is_flagged
            flagged_count += is_flagged
            labels = ["wrong" if is_wrong else "right", "flagged" if is_flagged else "unflagged"]
            texts = [sentence.source, result.text, sentence.stored_target]
            rows.append("\t".join([edit_name, *labels, *texts]))
        print(
            f"{language_code}, negation {edit_name}: {wrong_count} of {len(sample)} wrong "
            f"({wrong_count / len(sample):.1%}), {silent_count} of them neither flagged nor empty; "
            f"{flagged_count} flagged or empty in all"
        )
    if output_path:
        write_lines(output_path, rows)


if __name__ == "__main__":
    main()
