"""The whole pipeline, with systems that were trained on the demo corpus or on a few pairs."""

import random
import re
from dataclasses import replace

import pytest

import smtmwe
from smtmwe.corpus.sources import RawCorpus
from smtmwe.formats.messages import Message
from smtmwe.translation.preprocessing import mask_corpus
from smtmwe.translation.results import Origin
from smtmwe.translation.types import NbestBatch, SourceBatch

from .markup_properties import assert_markup_is_preserved

PRINTF_PLACEHOLDERS = [
    "%.*s",
    "%hu",
    "%jd",
    "%1$@",
    "%L1",
    "%dms",
    "%d%%",
    "%Y-%m-%d",
    "%(user-name)s",
    "%count%",
    "%PRODUCT",
]
TEMPLATE_PLACEHOLDERS = [
    "{{ page }}",
    "{size:,.2f}",
    "{0:>10}",
    "{item[title]}",
    "%{name}",
    "${user name}",
    "$1",
    ":name",
]
VERBATIM_CODES = [
    "/home/user/new folder/page.txt",
    "C:\\Users\\new",
    "--no-save",
    "-f",
    "`delete folder`",
    "page.html",
    "https://a.b/new?page=1",
    "new_folder",
    "__title__",
    "<code>new page</code>",
    "<!-- new -->",
    "<input type='text' disabled>",
]
SYMBOLS_AND_NUMBERS = [
    "👨‍👩‍👧",
    "👍🏽",
    "🇪🇸",
    "12/31/2024",
    "5 mM",
    "3 Mb",
    "\x1b[1m",
    "\ue000",
]
DEMO_WORDS = [
    "Delete",
    "the",
    "selected",
    "folder",
    "of",
    "new",
    "content",
    "type",
    "is",
    "not",
    "user",
    "and",
    "page",
    "settings",
]


class ReorderingEngineStub:
    """Translates any three tokens as the swapped target of `%s in %d`, and all else as `no`."""

    provides_alignment = True

    def __init__(self, target_processor):
        pair = mask_corpus(RawCorpus(["%s in %d"], ["%2$d no %1$s"], []), "en")
        (self.swapped_line,) = target_processor.preprocess_lines(pair.target).lines()

    def translate_batch(self, source):
        hypotheses = [
            [(self.swapped_line if len(tokens) == 3 else "no", 0, len(tokens))]
            for tokens in source.text.to_token_lists()
        ]
        return NbestBatch.from_phrases(hypotheses, "test")


class CorruptingEngineStub:
    """Drops, repeats and shuffles the source tokens."""

    provides_alignment = False

    def translate_batch(self, source):
        hypotheses = []
        for tokens in source.text.to_token_lists():
            sampled_tokens = random.Random(len(tokens)).choices(tokens, k=len(tokens))
            hypotheses.append([(" ".join(sampled_tokens), 0, len(tokens))])
        return NbestBatch.from_phrases(hypotheses, "test")


@pytest.fixture(scope="module")
def pipeline(demo_run):
    return smtmwe.load_translator(demo_run.folder, "baseline", memory=False)


@pytest.fixture(scope="module")
def translate_line(pipeline):
    return lambda line: pipeline([line])[0]


def train_pipeline(directory, pairs, target_language):
    rows = "".join(f"{source}\t{target}\n" for source, target in pairs * 3)
    for split_name in ("train", "dev", "test"):
        (directory / f"{split_name}.tsv").write_text(rows, "utf-8")
    run = smtmwe.run(
        data=directory,
        source="en",
        target=target_language,
        strategy="baseline",
        runs=1,
        out=directory / "run",
    )
    return smtmwe.load_translator(run.folder, memory=False)


@pytest.mark.parametrize(
    "code", [*PRINTF_PLACEHOLDERS, *TEMPLATE_PLACEHOLDERS, *VERBATIM_CODES, *SYMBOLS_AND_NUMBERS]
)
def test_inline_codes_and_numbers_are_copied_verbatim(translate_line, code):
    actual = translate_line(f"Delete the {code} folder")
    assert f" {code} " in f"{actual} "
    assert actual.startswith("Eliminar")
    assert "carpeta" in actual


def test_grouped_decimal_number_gets_the_target_notation(translate_line):
    assert " 1.000,50 " in translate_line("Delete the 1,000.50 folder")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("  Title \t Folder\n", "  Título \t Carpeta\n"),
        ("Title%sFolder%sTitle", "Título%sCarpeta%sTítulo"),
        ("DELETE %s", "ELIMINAR %s"),
        ("**Delete** the file.", "**Eliminar** el archivo."),
        (
            "<p>Delete the <b>selected</b> file.</p>",
            "<p>Eliminar el archivo <b>seleccionado</b>.</p>",
        ),
        ("The [current folder](a/new.md)", "La [carpeta actual](a/new.md)"),
        ("{n, plural, =0 {Title} other {# items}}", "{n, plural, =0 {Título} other {# elementos}}"),
        ("Delete the (selected) file", "Eliminar el archivo (seleccionado)"),
        ("Users & groups", "Usuarios & grupos"),
    ],
)
def test_markup_is_projected_onto_the_aligned_words(translate_line, line, expected):
    assert translate_line(line).replace(" y ", " & ") == expected


@pytest.mark.parametrize(
    "line",
    ["_Delete folder", "Delete _Folder", "De&lete folder", "~Delete folder", "Delete fol_der"],
)
def test_accelerator_is_restored_once_and_changes_no_word(translate_line, line):
    (marker,) = set(line) & set("_&~")
    actual = translate_line(line)
    assert re.fullmatch(rf"[\w ]*{marker}\w[\w ]*", actual)
    assert actual.count(marker) == 1
    assert actual.replace(marker, "") == translate_line(line.replace(marker, ""))


def test_sentences_of_a_line_are_translated_independently(translate_line):
    sentences = ["Create and manage users.", "Path to the folder, e.g. Site.", '"Is it empty?"']
    assert translate_line(" ".join(sentences)) == " ".join(map(translate_line, sentences))


def test_terms_of_one_line_do_not_affect_another(pipeline):
    terms_by_line = [{"folder": "a-b"}, {"folder": "a - b"}]
    expected = [pipeline(["the folder"], [terms])[0] for terms in terms_by_line]
    assert pipeline(["the folder"] * 2, terms_by_line) == expected


def test_arguments_keep_their_order_or_get_numbers(pipeline):
    engine = ReorderingEngineStub(pipeline.text_processors.target)
    messages = [Message("%s in %d", "c"), Message("%s in %d", "python"), Message("{a} in {b}")]
    results = replace(pipeline, translator=engine).translate_messages(messages)
    assert [result.text for result in results] == ["%2$d no %1$s", "%s no %d", "{b} no {a}"]


def test_french_gets_its_quotation_marks_and_no_break_spaces(tmp_path):
    pairs = [
        ('Open "file"?', "Ouvrir «\xa0fichier\xa0»\u202f?"),
        ("Open page?", "Ouvrir page\u202f?"),
        ("file", "fichier"),
        ("page", "page"),
    ]
    actual = train_pipeline(tmp_path, pairs, "fr")(["Open 'page'?", '"file"'])
    assert actual == ["Ouvrir «\xa0page\xa0»\u202f?", "«\xa0fichier\xa0»"]


def test_turkish_keeps_dotted_letters_and_title_case(tmp_path):
    pairs = [
        ("do cancel this", "bunu iptal et"),
        ("do light this", "bunu ışık et"),
        ("cancel", "iptal"),
        ("light", "ışık"),
    ]
    pairs += [("Light Cancel", "Işık İptal")] * 4
    lines = ["Cancel", "CANCEL LIGHT", "Cancel Light", "Cancel light"]
    actual = train_pipeline(tmp_path, pairs, "tr")(lines)
    assert actual == ["İptal", "İPTAL IŞIK", "İptal Işık", "İptal ışık"]


def test_japanese_is_learned_from_unsegmented_text(tmp_path):
    pairs = [
        ("_Open %s", "%sを開く(_O)"),
        ("_Open file", "ファイルを開く(_O)"),
        ("Save %s", "%sを保存"),
        ("Save file", "ファイルを保存"),
        ("file", "ファイル"),
        ("Save", "保存"),
    ]
    actual = train_pipeline(tmp_path, pairs, "ja")(["_Save file", "Open {name}"])
    assert actual == ["ファイルを保存(_S)", "{name}を開く"]


def test_lost_negation_is_flagged_in_results_and_catalogs(tmp_path):
    pipeline = train_pipeline(tmp_path, [("not", "muy"), ("red", "rojo")], "es")
    results = pipeline.translate_messages(["not red", "red"])
    actual = [list(map(str, result.issues)) for result in results]
    assert actual == [["negation: a negation seems lost"], []]
    (tmp_path / "a.po").write_text('msgid "not red"\nmsgstr ""\n')
    smtmwe.translate_file(pipeline, tmp_path / "a.po", tmp_path / "b.po")
    assert "# Check: a negation seems lost" in (tmp_path / "b.po").read_text()


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("is_engine_corrupting", [False, True])
def test_markup_is_never_lost_added_or_misnested(pipeline, seed, is_engine_corrupting):
    if is_engine_corrupting:
        pipeline = replace(pipeline, translator=CorruptingEngineStub())
    assert_markup_is_preserved(pipeline, DEMO_WORDS, seed)


@pytest.mark.parametrize("seed", range(5))
def test_random_text_keeps_its_line_count(pipeline, seed):
    rng = random.Random(seed)
    pieces = [
        *"<>/\"'“”«»()[]{}%$&_*`\\.,:;!?#~-=| \t\n\xa0\ue000\ue004é中ก1",
        "the ",
        " Folder",
        "<b>",
        "</b>",
        "%s",
        "{n, plural, a {",
        "**",
    ]
    lines = ["".join(rng.choices(pieces, k=rng.randrange(14))) for _ in range(600)]
    assert [line.count("\n") for line in pipeline(lines)] == [line.count("\n") for line in lines]


def test_engine_returns_nbest_list_with_scores_and_source_spans(pipeline):
    text = pipeline.text_processors.source.preprocess_lines(["Delete the selected folder"])
    nbest = pipeline.translator.translate_batch(SourceBatch(text, nbest_size=3))
    assert nbest.hypothesis_offsets.tolist() == [0, 3]
    assert nbest.scores.tolist() == sorted(nbest.scores, reverse=True)
    best_spans = nbest.source_spans[: nbest.phrase_offsets[1]]
    covered_indices = [index for start, end in best_spans for index in range(start, end)]
    assert sorted(covered_indices) == [0, 1, 2, 3]


def test_message_without_words_has_source_origin(pipeline):
    results = pipeline.translate_messages(["Title", "%s"])
    assert [result.origin for result in results] == [Origin.MACHINE, Origin.SOURCE]


def test_name_keeps_its_capital_if_the_corpus_has_it_only_in_titles(tmp_path):
    pairs = [
        ("Flowplayer", "Flowplayer"),
        ("use this here", "usa esto aquí"),
        ("use", "usa"),
        ("here", "aquí"),
    ]
    actual = train_pipeline(tmp_path, pairs, "es")(["use Flowplayer here"])
    assert actual == ["usa Flowplayer aquí"]
