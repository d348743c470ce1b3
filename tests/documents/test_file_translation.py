"""Choosing the reader for a file, and writing its translation."""

import polib
import pytest

from smtmwe import UserError
from smtmwe.documents.file_translation import FillStatistics, translate_document
from smtmwe.formats.messages import MemoryEntry
from smtmwe.terms.termbase import Term

from ..translation.stubs import DictionaryEngineStub, create_memory, create_pipeline
from .samples import PO_SAMPLE, XLIFF_SAMPLE


def test_command_translates_each_format_and_overwrites_nothing(demo_run, tmp_path, invoke_cli):
    def translate_file(file_name, text):
        input_path = tmp_path / file_name
        output_path = tmp_path / f"new-{file_name}"
        input_path.write_text(text, "utf-8")
        command = ("translate", demo_run.folder, "--input", input_path, "--output")
        assert "exists already" in invoke_cli(*command, input_path, status=2)
        invoke_cli(*command, output_path)
        return output_path.read_text("utf-8")

    assert polib.pofile(translate_file("a.po", PO_SAMPLE))[1].msgstr == "Eliminar %s\n"
    assert '<g id="1">la carpeta</g>' in translate_file("a.xlf", XLIFF_SAMPLE)
    assert translate_file("a.en", "Title\t\tTitle\n\n") == "Título\t\tTítulo\n\n"


@pytest.mark.parametrize(
    ("file_name", "converter"),
    [
        ("a.md", "md2po"),
        ("a.html", "html2po"),
        ("a.json", "json2po"),
        ("a.ts", "ts2po"),
        ("strings.xml", "itstool"),
        ("a.properties", "prop2po"),
        ("a.docx", "odf2xliff"),
    ],
)
def test_structured_file_is_rejected_with_its_converter(fill_with_demo_run, file_name, converter):
    with pytest.raises(UserError, match=converter):
        fill_with_demo_run(file_name, "text")


def test_error_leaves_an_entry_empty_and_other_outcomes_get_a_comment(tmp_path):
    sources = ["open", "not red", "red", "the file"]
    (tmp_path / "a.po").write_text("".join(f'msgid "{text}"\nmsgstr ""\n\n' for text in sources))
    pipeline = create_pipeline(
        DictionaryEngineStub({"not red": ["muy rojo"], "red": ["r\ufffdjo"]}),
        glossary_terms=[Term("file", "fichero", mode="force")],
        memory=create_memory([MemoryEntry("open", "abra")]),
    )
    statistics = translate_document(pipeline, tmp_path / "a.po", tmp_path / "b.po")
    assert statistics == FillStatistics(
        translated_count=3,
        unfilled_count=1,
        flagged_count=1,
        memory_match_count=1,
        error_counts={"character": 1},
    )
    note = "# Machine translation by smtmwe\n"
    assert (tmp_path / "b.po").read_text().split("\n\n")[:4] == [
        '# From the memory: 100% match\n#, fuzzy\nmsgid "open"\nmsgstr "abra"',
        f'{note}# Check: a negation seems lost\n#, fuzzy\nmsgid "not red"\nmsgstr "muy rojo"',
        'msgid "red"\nmsgstr ""',
        f'{note}# Terms: fichero\n#, fuzzy\nmsgid "the file"\nmsgstr "el fichero"',
    ]
