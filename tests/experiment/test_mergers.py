"""Which expressions the concat strategies merge into single tokens."""

import pytest

import smtmwe
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.mwe.retokenization import MweMerger, select_aligned_target_expressions
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

from ..corpus_formats import ENCODERS_BY_FILE_NAME


@pytest.fixture
def concat_identified_options(demo_pairs, tmp_path):
    (tmp_path / "a.tmx").write_bytes(ENCODERS_BY_FILE_NAME["a.tmx"](demo_pairs[::6]))
    return {
        "train": tmp_path / "a.tmx",
        "source": "en",
        "target": "es",
        "strategy": "concat-identified",
        "runs": 1,
        "out": tmp_path / "run",
    }


def test_concat_identified_requires_an_identifier(concat_identified_options):
    with pytest.raises(smtmwe.UserError, match="--identifier"):
        smtmwe.run(**concat_identified_options)


def test_stored_identifier_merges_only_contiguous_mentions(concat_identified_options, tmp_path):
    lexicon_path = tmp_path / "list.txt"
    lexicon_path.write_text("log in\tVERB\ncontent type\n")
    run = smtmwe.run(**concat_identified_options, identifier=lexicon_path)
    lexicon_path.unlink()
    pipeline = smtmwe.load_translator(run.folder, "concat-identified")
    merger = pipeline.translator.system.merger.source
    corpus = TokenizedCorpus.from_lines(["she logged in to see content types", "log her in", ""])
    assert merger.merge_corpus(corpus).lines() == [
        "she logged&_in to see content&_types",
        "log her in",
        "",
    ]


@pytest.mark.parametrize(
    ("merger_options", "expected"),
    [({"prioritize_by_order": True}, "a b&_c d e"), ({}, "a&_b c&_d&_e")],
)
def test_overlapping_expressions_merge_by_priority_or_leftmost_first(merger_options, expected):
    expressions = TokenizedCorpus.from_lines(["b c", "a b", "c d e"])
    merger = MweMerger.from_expression_lists([expressions], **merger_options)
    assert merger.merge_corpus(TokenizedCorpus.from_lines(["a b c d e"])).lines() == [expected]


def test_target_collocation_is_selected_only_if_aligned_to_merged_source_words():
    bitext = Bitext(
        TokenizedCorpus.from_lines(["hot dog barks loudly"]),
        TokenizedCorpus.from_lines(["perro caliente ladra fuerte"]),
    )
    alignment = WordAlignment.from_lines(["0-1 1-0 2-2 3-3"])
    source_merger = MweMerger.from_expression_lists([TokenizedCorpus.from_lines(["hot dog"])])
    collocations = TokenizedCorpus.from_lines(["perro caliente", "ladra fuerte"])
    actual = select_aligned_target_expressions(source_merger, collocations, bitext, alignment)
    assert actual.lines() == ["perro caliente"]
