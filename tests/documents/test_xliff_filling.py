"""Filling the empty targets of XLIFF files."""

import random
import re

import pytest
from lxml import etree

from smtmwe import UserError
from smtmwe.corpus.sources import read_corpora
from smtmwe.formats.xliff import fill_xliff

from .samples import XLIFF_SAMPLE, XLIFF_TEMPLATE, create_translation, translate_to_uppercase

REVIEW_ATTRIBUTES = 'state="needs-review-translation" state-qualifier="mt-suggestion"'


def build_xliff_1(unit_contents):
    units = "".join(
        f'<trans-unit id="{index}">{content}</trans-unit>'
        for index, content in enumerate(unit_contents)
    )
    return f'<xliff><file source-language="en" target-language="es">{units}</file></xliff>'


def build_xliff_2(sources):
    units = "".join(
        f"<unit><segment><source>{source}</source></segment></unit>" for source in sources
    )
    return f'<xliff srcLang="en">{units}</xliff>'


def read_target_contents(data):
    return [
        re.sub("^<.*?>|</target>", "", etree.tostring(target, encoding="unicode", with_tail=False))
        for target in etree.fromstring(data).iter("target")
    ]


def read_corpus(file):
    (corpus,) = read_corpora([(file,)], "en", "es")
    return corpus


@pytest.mark.parametrize(("encoding", "line_ending"), [("UTF-8", "\n"), ("UTF-16", "\r\n")])
def test_only_empty_targets_change_and_they_are_not_training_data(
    create_input_file, encoding, line_ending
):
    text = XLIFF_TEMPLATE.format(encoding=encoding)
    content = 'DELETE <g id="1">the folder</g><ph id="2">&lt;br&gt;</ph>'
    expected_text = text.replace(
        "<note>", f"<target {REVIEW_ATTRIBUTES}>{content}</target>\n    <note>"
    ).replace('<target state="new"/>', f"<target {REVIEW_ATTRIBUTES}>TITLE</target>")
    file = create_input_file("a.xlf", text.replace("\n", line_ending).encode(encoding))
    actual, translations = fill_xliff(file, "en", "es", translate_to_uppercase)
    assert actual == expected_text.replace("\n", line_ending).encode(encoding)
    assert len(translations) == 2
    assert read_corpus(create_input_file("a.xlf", actual)).skipped_counts == {
        "an unreviewed machine translation": 2,
        "a mark not to translate": 1,
    }


@pytest.mark.parametrize("seed", range(20))
def test_target_has_all_inline_elements_or_stays_unfilled(create_input_file, seed):
    source = 'a <pc id="1"> b <pc id="2"> c </pc> <ph id="3"/> </pc> &lt;g00&gt; <!-- d --> e'
    text = f'<xliff srcLang="en"><segment><source>{source}</source></segment></xliff>'
    rng = random.Random(seed)

    def move_random_word(messages):
        words = messages[0].text.split()
        moved_word = words.pop(rng.randrange(len(words)))
        words.insert(rng.randrange(len(words)), moved_word * rng.choice([0, 1, 1, 1, 2]))
        return [create_translation(" ".join(words))]

    file = create_input_file("a.xlf", text)
    data, (translation,) = fill_xliff(file, "en", "pt_BR", move_random_word)
    root = etree.fromstring(data)
    segment = root[0]
    source_ids, *target_ids = (
        sorted(element.get("id") or "" for element in side.iter()) for side in segment
    )
    actual = (target_ids, root.get("trgLang"), segment.get("subState"))
    expected = ([source_ids], "pt-BR", "smtmwe:mt") if translation else ([], None, None)
    assert actual == expected


def test_file_for_another_language_is_rejected(create_input_file):
    with pytest.raises(UserError, match="from en-US to es"):
        fill_xliff(create_input_file("a.xlf", XLIFF_SAMPLE), "en", "lv", translate_to_uppercase)


@pytest.fixture
def mixed_state_file(create_input_file):
    unit_contents = [
        '<source>page</source><target state="new">page</target>',
        "<source>page</source><target >page</target>",
        '<source>page</source><target state="needs-review-translation">x</target>',
        '<source>page</source><target state-qualifier="fuzzy-match">x</target>',
        '<source>page</source><target state-qualifier="leveraged-mt">x</target>',
        '<source>a<x ctype="lb"/>b</source><target>c<x ctype="lb"/>d</target>',
    ]
    return create_input_file("a.xlf", build_xliff_1(unit_contents))


def test_only_confirmed_targets_are_training_data(mixed_state_file):
    corpus = read_corpus(mixed_state_file)
    assert (corpus.source, corpus.target) == (["a b"], ["c d"])
    assert sum(corpus.skipped_counts.values()) == 5


def test_source_copy_is_filled_only_if_its_state_is_new(mixed_state_file):
    data, _ = fill_xliff(mixed_state_file, "en", "es", translate_to_uppercase)
    assert read_target_contents(data)[:3] == ["PAGE", "page", "x"]


def test_each_segment_marker_holds_its_translation(create_input_file):
    format_segments = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'.format
    source = f"<source>a. b.</source><seg-source>{format_segments('a.', 'b.')}</seg-source>"
    partial_target = f"<target>{format_segments('x.', '')}</target>"
    trados_states = '<seg-defs><seg id="1" conf="Translated"/><seg id="2"/></seg-defs>'
    text = build_xliff_1([source, source + partial_target + trados_states])
    data, _ = fill_xliff(create_input_file("a.sdlxliff", text), "en", "es", translate_to_uppercase)
    assert read_target_contents(data) == [format_segments("A.", "B."), format_segments("x.", "B.")]

    reviewed_data = data.replace(b"needs-review-translation", b"translated")
    corpus = read_corpus(create_input_file("a.sdlxliff", reviewed_data))
    assert (corpus.source, corpus.target) == (["a.", "b.", "a."], ["A.", "B.", "x."])


def test_inline_codes_follow_the_rules_of_xliff_2(fill_with_demo_run):
    untranslatable_span = '<sm id="m" translate="no"/>Folder<em startRef="m"/>'
    sources = [
        'The <ph id="1" canReorder="firstNo"/> content type of <ph id="2" canReorder="no"/>',
        f"Delete {untranslatable_span}",
        'The <sc id="1"/>content<ec startRef="1"/> type',
    ]
    data = fill_with_demo_run("a.xlf", build_xliff_2(sources))
    ordered_target, untranslatable_target, paired_target = read_target_contents(data)
    assert re.findall(r'id="(\d)"', ordered_target) == ["1", "2"]
    assert untranslatable_target == f"Eliminar {untranslatable_span}"
    assert '<sc id="1"/>contenido<ec startRef="1"/>' in paired_target
