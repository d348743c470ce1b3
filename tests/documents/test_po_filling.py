"""Filling the empty entries of gettext catalogs."""

import random
import shutil
import subprocess

import polib
import pytest

import smtmwe
from smtmwe import UserError
from smtmwe.formats.gettext import fill_catalog, read_catalog_pairs

from .samples import PO_SAMPLE, create_translation, translate_to_uppercase

LATVIAN_PLURAL_RULE = "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2);"


def compile_with_msgfmt(data):
    """Assert that `msgfmt --check` accepts the catalog `data`, and return what it compiles."""
    if not shutil.which("msgfmt"):
        pytest.skip("needs gettext's msgfmt")
    command = ["msgfmt", "--check", "--use-fuzzy", "-o", "-", "-"]
    process = subprocess.run(command, input=data, capture_output=True)
    assert process.returncode == 0, process.stderr.decode()
    return polib.mofile(process.stdout)


def build_catalog(body, language="es", plural_rule="nplurals=2; plural=n != 1;"):
    header_fields = (
        f"Language: {language}",
        "Content-Type: text/plain; charset=UTF-8",
        f"Plural-Forms: {plural_rule}",
    )
    header = "".join(f'"{header_field}\\n"\n' for header_field in header_fields)
    return f'msgid ""\nmsgstr ""\n{header}\n{body}\n'


def build_plural_entry(noun, target_forms):
    targets = "".join(f'msgstr[{index}] "{form}"\n' for index, form in enumerate(target_forms))
    return f'#, c-format\nmsgid "One {noun}"\nmsgid_plural "%d {noun}s"\n{targets}\n'


@pytest.mark.parametrize(("line_ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_only_empty_entries_change(create_input_file, line_ending, encoding):
    note = "# Machine translation by smtmwe\n"
    expected_text = (
        PO_SAMPLE.replace("#: a.c:2\n#, ", f"{note}#: a.c:2\n#, fuzzy, ")
        .replace('%s\\n"\nmsgstr ""', '%s\\n"\nmsgstr "DELETE %s\\n"')
        .replace("#| msgid", f"{note}#, fuzzy\n#| msgid")
        .replace('[0] ""', '[0] "ONE FILE"')
        .replace('] ""', '] "MANY FILES"')
    )
    file = create_input_file("a.po", PO_SAMPLE.replace("\n", line_ending).encode(encoding))
    actual, translations = fill_catalog(file, "es", translate_to_uppercase)
    assert actual == expected_text.replace("\n", line_ending).encode(encoding)
    assert len(translations) == 2


@pytest.mark.parametrize("seed", range(10))
def test_random_entry_layouts_are_filled_at_the_right_lines(create_input_file, seed):
    rng = random.Random(seed)
    entries = []
    for index in range(12):
        comments = rng.sample(
            ["# c\n", "#. d\n", "#: e:1\n", "#, python-format\n"], rng.randrange(4)
        )
        target = rng.choice(['""', '""\n""', '"x"', '""\n"x"'])
        ending = rng.choice(["", "\n"])
        entries.append(f'{"".join(comments)}msgid "m{index} \\"q\\""\nmsgstr {target}{ending}')
    text = rng.choice(["", "\n"]) + "\n".join(entries)
    data, _ = fill_catalog(create_input_file("a.po", text), "es", translate_to_uppercase)
    actual = [(entry.msgstr, entry.fuzzy) for entry in polib.pofile(data.decode())]
    expected = [
        (entry.msgstr or entry.msgid.upper(), not entry.msgstr) for entry in polib.pofile(text)
    ]
    assert actual == expected


def test_catalog_for_another_language_is_rejected(create_input_file):
    with pytest.raises(UserError, match="for es, not lv"):
        fill_catalog(create_input_file("a.po", PO_SAMPLE), "lv", translate_to_uppercase)


def test_translated_format_strings_pass_msgfmt(fill_with_demo_run):
    sources_by_format = {
        "c": [
            "The %s content type of %d",
            "Edit %s folder %d settings",
            "Saved %.*s in %04X",
            "Page % d is 50%% of %'lu",
            "The %dx%d image %zu",
            "The %s user %m type %d",
        ],
        "python": ["The %s content type of %d", "Wait %(time)ds for the %(user.name)s page"],
        "python-brace": ["The {share:.1%} of {items[0]!r} {{pages}}"],
        "qt": ["The %L1 folder of %2"],
        "java": ["The user''s ''{0}'' page has {1,choice,0#no files|1#one file}"],
    }
    body = "\n".join(
        f'#, {format_flag}-format\nmsgid "{source} {format_flag}"\nmsgstr ""\n'
        for format_flag, sources in sources_by_format.items()
        for source in sources
    )
    compiled = compile_with_msgfmt(fill_with_demo_run("a.po", build_catalog(body)))
    assert len(compiled) == 11
    assert all(entry.msgstr != entry.msgid for entry in compiled)


def test_escapes_flags_and_comments_are_read_and_written_as_by_gettext(create_input_file):
    body = '#No space\n#= no-wrap\nmsgid "\\033[0m caf\\303\\251 \\x41\\a" " \\"b\\""\nmsgstr ""'
    data, _ = fill_catalog(
        create_input_file("a.po", build_catalog(body)),
        "es",
        lambda messages: [create_translation(messages[0].text)],
    )
    (entry,) = compile_with_msgfmt(data)
    assert entry.msgstr == entry.msgid == '\x1b[0m café A\a "b"'


@pytest.mark.parametrize(
    ("body", "line_number"),
    [('msgid "a\nmsgstr ""', 7), ('msgid "a"\nmsgid "b"', 8), ('msgid "a"', 7)],
)
def test_invalid_catalog_is_rejected_with_its_line_number(create_input_file, body, line_number):
    with pytest.raises(UserError, match=f"line {line_number}: not valid PO"):
        fill_catalog(create_input_file("a.po", build_catalog(body)), "es", translate_to_uppercase)


def test_template_gets_a_complete_header(fill_with_demo_run):
    catalog = build_catalog(
        '#, c-format\nmsgid "%d page"\nmsgid_plural "%d pages"\nmsgstr[0] ""\nmsgstr[1] ""',
        language="",
        plural_rule="nplurals=INTEGER; plural=EXPRESSION;",
    )
    template = "#, fuzzy\n" + catalog.replace("UTF-8", "CHARSET")
    compiled = compile_with_msgfmt(fill_with_demo_run("a.pot", template))
    assert compiled.metadata["Language"] == "es"
    assert compiled.metadata["Plural-Forms"] == "nplurals=2; plural=(n != 1);"
    assert compiled[0].msgstr_plural[1] == "%d páginas"


def test_each_plural_form_agrees_with_its_counts(tmp_path):
    stems_by_noun = {"file": "datn", "folder": "map", "image": "bild", "card": "kārt"}
    forms_by_noun = {
        noun: [f"%d {stem}{suffix}" for suffix in ("e", "es", "u")]
        for noun, stem in stems_by_noun.items()
    }
    body = "".join(build_plural_entry(noun, forms) for noun, forms in forms_by_noun.items())
    for split_name in ("train", "dev", "test"):
        catalog = build_catalog(body, "lv", LATVIAN_PLURAL_RULE)
        (tmp_path / f"{split_name}.po").write_text(catalog, "utf-8")
    run = smtmwe.run(
        data=tmp_path, source="en", target="lv", strategy="baseline", runs=1, out=tmp_path / "run"
    )
    empty_entry = build_plural_entry("file", [""] * 3)
    (tmp_path / "a.po").write_text(build_catalog(empty_entry, "lv", LATVIAN_PLURAL_RULE))
    smtmwe.translate_file(smtmwe.load_translator(run.folder), tmp_path / "a.po", tmp_path / "b.po")
    actual = list(polib.pofile(str(tmp_path / "b.po"))[0].msgstr_plural.values())
    assert actual == forms_by_noun["file"]


def test_singular_source_is_paired_with_the_form_for_one(create_input_file):
    plural_rule = "nplurals=4; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : 3;"
    entry = build_plural_entry("page", ["none", "one", "%d two", "%d many"])
    file = create_input_file("a.po", build_catalog(entry, "ar", plural_rule))
    expected = [
        ("One page", "one"),
        ("%d pages", "%d many"),
        ("2 pages", "2 two"),
        ("5 pages", "5 many"),
    ]
    assert list(read_catalog_pairs(file, "en", "ar")) == expected
