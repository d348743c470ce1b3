"""Seeded comparisons with `msgfmt -c`, on generated entries for every format flag."""

import os
import random
import re
import shutil
import subprocess
from dataclasses import dataclass, field

import pytest

from smtmwe.api.functions import check, translate_file
from smtmwe.formats.gettext_catalog import GettextCatalog
from smtmwe.formats.po import quote_po_string
from smtmwe.storage.files import InputFile
from smtmwe.text.format_strings import FORMAT_FLAGS

from ..stubs import DictionaryEngineStub, create_pipeline

pytestmark = pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext's msgfmt")

HEADER = (
    'msgid ""\nmsgstr "Language: es\\nContent-Type: text/plain; charset=UTF-8\\n'
    'Plural-Forms: nplurals=2; plural=n != 1;\\n"\n'
)
PRINTF_STYLES = ["%s|%d|%5.2f|%c|%x", "%N$s|%N$d|%N$5.2f"]
DIRECTIVE_STYLES = {
    "awk": PRINTF_STYLES,
    "boost": ["%N%", "%s|%d|%5.2f", "%N$s|%N$d"],
    "c": [*PRINTF_STYLES, "%lu|%zd|%<PRIu64>|%.*s|%Lf|%p"],
    "c++": ["{}|{:>8}", "{Z}|{Z:>8}"],
    "csharp": ["{Z}|{Z,10:G2}|{Z,-8}"],
    "d": PRINTF_STYLES,
    "elisp": [*PRINTF_STYLES, "%S|%-8s"],
    "gcc-internal": ["%qD|%qs|%d|%wu|%qT", "%N$qD|%N$s"],
    "gfc-internal": ["%s|%d|%L|%lu"],
    "go": ["%s|%d|%t|%5.2f", "%[N]s|%[N]d"],
    "java": ["{Z}|{Z,number}|{Z,date,short}|{Z,number,integer}"],
    "java-printf": [*PRINTF_STYLES, "%,d|%tY|%b"],
    "javascript": PRINTF_STYLES,
    "kde": ["%N"],
    "kde-kuit": ["%N|<filename>%N</filename>"],
    "librep": ["%s|%d|%S|%c", "%N$s|%N$d"],
    "lisp": ["~A|~S|~D|~5,2F|~C|~{~A~}"],
    "lua": ["%s|%d|%q|%5.2f"],
    "modula2": ["%s|%d|%u|%c"],
    "objc": [*PRINTF_STYLES, "%@|%ld"],
    "object-pascal": ["%s|%d|%8.2f", "%Z:s|%Z:d"],
    "perl": [*PRINTF_STYLES, "%vd|%ld"],
    "perl-brace": ["{nameN}"],
    "php": [*PRINTF_STYLES, "%'*10s|%05d"],
    "python": ["%s|%d|%r|%5.2f", "%(nameN)s|%(nameN)d"],
    "python-brace": ["{nameN}|{nameN.size}", "{Z}"],
    "qt": ["%N", "%LN"],
    "qt-plural": ["%n|%Ln"],
    "ruby": [*PRINTF_STYLES, "%<nameN>s|%<nameN>.2f|%{nameN}"],
    "rust": ["{}", "{Z}", "{nameN}"],
    "scheme": ["~a|~s|~d|~c"],
    "sh": ["$nameN|${nameN}"],
    "smalltalk": ["%N"],
    "tcl": PRINTF_STYLES,
    "ycp": ["%N"],
}
"""For each flag, sets of directives that may occur together. N counts from 1, and Z from 0."""
WORDS = ["open", "delete", "red", "file", "page", "now"]
STRAY_CHARACTERS = ["%", "%y", "{", "~", "$", "'", "<"]
FORMAT_KINDS = {"format", "newline", "order", "placeholder"}
LENIENT_FLAGS = {"csharp", "lisp", "perl-brace", "python-brace", "scheme"}
"""For these, msgfmt accepts some lost or added arguments that `check` reports."""


@dataclass
class GeneratedEntry:
    format_flag: str
    sources: list[str]
    targets: list[str]
    is_corrupted: bool = False
    line_numbers: set[int] = field(default_factory=set)


class ScramblingEngineStub(DictionaryEngineStub):
    """Its best hypothesis is in reverse order, with characters that start directives."""

    def _build_nbest_list(self, source, sentence_index, tokens):
        (phrases,) = super()._build_nbest_list(source, sentence_index, tokens)
        stray_word = ["%", "l'eau", "~", "sol"][len(tokens) % 4]
        origin, text, start, end = phrases[0]
        phrases[0] = (origin, f"{text} {stray_word}", start, end)
        return [phrases[::-1], phrases]


def run_msgfmt(path):
    """Return the lines of the file `path` at which msgfmt reports an error, with its messages."""
    command = ["msgfmt", "-c", "--use-fuzzy", "-o", os.devnull, path]
    environment = os.environ | {"LC_ALL": "C"}
    process = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    errors = re.findall(r"\.po:(\d+): (?!warning)(.*)", process.stderr)
    assert bool(errors) == bool(process.returncode), process.stderr
    return {int(line_number): message for line_number, message in errors}


def write_catalog(path, entries):
    lines = HEADER.splitlines()
    for index, entry in enumerate(entries):
        start = len(lines) + 1
        lines += ["", f"#, {entry.format_flag}-format", f'msgctxt "{index}"']
        keywords = ["msgid", "msgstr"]
        if len(entry.sources) > 1:
            keywords = ["msgid", "msgid_plural", "msgstr[0]", "msgstr[1]"]
        for keyword, text in zip(keywords, entry.sources + entry.targets, strict=True):
            lines.append(f"{keyword} {quote_po_string(text)}")
        entry.line_numbers = set(range(start, len(lines) + 1))
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def select_entries(entries, line_numbers):
    return [entry for entry in entries if not entry.line_numbers.isdisjoint(line_numbers)]


def build_directive(style, index, generator):
    template = generator.choice(style.split("|"))
    return template.replace("N", str(index + 1)).replace("Z", str(index))


def corrupt_directives(directives, style, generator):
    """Return `directives` with one lost, added, replaced or truncated, or all of them reversed."""
    index = generator.randrange(len(directives))
    before, directive, after = directives[:index], directives[index], directives[index + 1 :]
    other_directive = build_directive(style, generator.randrange(len(directives) + 1), generator)
    return generator.choice(
        [
            [*before, *after],
            [*directives, build_directive(style, len(directives), generator)],
            [*before, other_directive, *after],
            [*before, directive[:-1], *after],
            [*before, generator.choice(STRAY_CHARACTERS), directive, *after],
            directives[::-1],
        ]
    )


def build_entry(format_flag, is_corrupted, generator):
    style = generator.choice(DIRECTIVE_STYLES[format_flag])
    directives = [
        build_directive(style, index, generator) for index in range(generator.randint(1, 3))
    ]
    suffix = generator.choice(["", "", "\n"])

    def build_text(parts):
        return " ".join(["open", *(f"{part} {generator.choice(WORDS)}" for part in parts)]) + suffix

    form_count = generator.choice([1, 1, 2])
    sources = [build_text(directives) for _ in range(form_count)]
    targets = [build_text(directives) for _ in range(form_count)]
    if is_corrupted:
        form_index = generator.randrange(form_count)
        if generator.random() < 0.1:
            targets[form_index] = targets[form_index].strip() if suffix else f"\n{targets[0]}"
        else:
            targets[form_index] = build_text(corrupt_directives(directives, style, generator))
    return GeneratedEntry(format_flag, sources, targets, is_corrupted)


@pytest.fixture(scope="module")
def known_flags(tmp_path_factory):
    """The flags for which the installed msgfmt reports a lost argument."""
    entries = [build_entry(flag, False, random.Random(0)) for flag in sorted(DIRECTIVE_STYLES)]
    for entry in entries:
        entry.sources = [entry.sources[0].strip()]
        entry.targets = ["nada"]
    path = write_catalog(tmp_path_factory.mktemp("flags") / "flags.po", entries)
    return [entry.format_flag for entry in select_entries(entries, run_msgfmt(path))]


def test_every_flag_is_generated_and_msgfmt_knows_those_of_gettext_0_21(known_flags):
    assert DIRECTIVE_STYLES.keys() == FORMAT_FLAGS
    assert FORMAT_FLAGS - set(known_flags) <= {"c++", "d", "go", "modula2", "rust"}


def test_check_agrees_with_msgfmt(tmp_path, known_flags):
    generator = random.Random(1)
    entries = [
        build_entry(flag, index % 2 == 1, generator) for flag in known_flags for index in range(40)
    ]
    path = write_catalog(tmp_path / "es.po", entries)
    rows = check(path, "en", "es", consistency=False)
    format_rows = rows[rows["fault"].isin(FORMAT_KINDS)]
    expected = select_entries(entries, run_msgfmt(path))
    actual = select_entries(entries, set(format_rows["line"]))

    assert {entry.format_flag for entry in expected} == set(known_flags)
    assert [entry for entry in expected if entry not in actual] == []
    assert all(entry.is_corrupted for entry in select_entries(entries, set(rows["line"])))
    assert {entry.format_flag for entry in actual if entry not in expected} <= LENIENT_FLAGS


@pytest.mark.parametrize("engine_class", [DictionaryEngineStub, ScramblingEngineStub])
def test_filled_entries_pass_msgfmt(tmp_path, engine_class):
    generator = random.Random(2)
    entries = [
        build_entry(flag, False, generator) for flag in sorted(FORMAT_FLAGS) for _ in range(8)
    ]
    for entry in entries:
        entry.targets = [""] * len(entry.targets)
        if len(entry.sources) > 1 and generator.random() < 0.5:
            # The singular has no directive.
            entry.sources[0] = "open the file" + "\n" * entry.sources[1].endswith("\n")
    output_path = tmp_path / "filled.po"
    pipeline = create_pipeline(engine_class())
    translate_file(pipeline, write_catalog(tmp_path / "es.po", entries), output_path)

    assert run_msgfmt(output_path) == {}
    filled_entries = GettextCatalog(InputFile.from_path(output_path)).entries
    assert [entry.source for entry in filled_entries if not all(entry.targets)] == []
