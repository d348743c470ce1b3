"""Fine-tuning, and translation with a pretrained model that it has taught the toy language."""

from dataclasses import replace

import ctranslate2
import pytest

import smtmwe
from smtmwe.corpus.sources import RawCorpus
from smtmwe.experiment.steps.fine_tuning_sweep import select_checkpoint
from smtmwe.neural.fine_tuning import select_mwe_sentence_pairs
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.translation.pipeline import TranslationPipeline
from smtmwe.translation.raw_text_adapter import RawTextAdapter


@pytest.fixture(scope="module")
def fine_tuning_run(corpus, tiny_t5_directory, tmp_path_factory):
    directory = tmp_path_factory.mktemp("sweep")
    (directory / "idioms.tsv").write_text("red cat\trojo gato\nbig dog\tgrande perro\n")
    return smtmwe.run(
        **corpus,
        engine="neural",
        neural_model=tiny_t5_directory,
        beam=2,
        fine_tune=True,
        fine_tune_steps=[5, 800],
        fine_tune_share=1,
        fine_tune_rate=0.01,
        replay=9,
        idioms=directory / "idioms.tsv",
        out=directory / "run",
    )


@pytest.fixture(scope="module")
def fine_tuned_pipeline(fine_tuning_run):
    return smtmwe.load_translator(fine_tuning_run.folder, "fine-tuned")


def test_sweep_selects_best_checkpoint_on_dev(fine_tuning_run):
    table = smtmwe.table(fine_tuning_run.report, "fine-tuning")
    assert list(table["updates"]) == [0, 5, 800]
    assert list(table["chosen"]) == ["", "", "yes"]


def test_fine_tuning_improves_bleu_of_pretrained_model(fine_tuning_run):
    base_bleu, fine_tuned_bleu = fine_tuning_run.report.frame()["bleu"]
    assert fine_tuned_bleu > base_bleu + 20


def test_ctranslate2_search_agrees_with_torch_search(fine_tuned_pipeline, generate_pairs):
    translator = fine_tuned_pipeline.translator.model
    source_ids = translator._encode_source_lines([source for source, _ in generate_pairs(30, 5)])
    expected_lines = translator.tokenizer.batch_decode(
        translator._search_with_torch(source_ids), skip_special_tokens=True
    )
    actual_lines = translator.tokenizer.batch_decode(
        translator._search_with_ctranslate2(source_ids), skip_special_tokens=True
    )
    line_pairs = zip(actual_lines, expected_lines, strict=True)
    assert sum(actual == expected for actual, expected in line_pairs) >= 24


def test_pretrained_model_accepts_empty_and_long_lines(fine_tuned_pipeline):
    translations = fine_tuned_pipeline.translator.model.translate_lines(["", "cat " * 300])
    assert [bool(line) for line in translations] == [False, True]


def test_exported_model_loads_in_ctranslate2(fine_tuning_run, tmp_path):
    smtmwe.export(fine_tuning_run.folder, tmp_path / "out", "fine-tuned", format="ctranslate2")
    exported_model = ctranslate2.Translator(str(tmp_path / "out"))
    (result,) = exported_model.translate_batch([["go:", "red", "red", "red", "</s>"]])
    assert result.hypotheses[0][0] == "rojo"


def test_pretrained_model_preserves_special_tokens_and_tabs(fine_tuned_pipeline):
    special_tokens = ["|||", "[", "]", "<s>", "</s>", "<unk>", "&amp;", "a_b", "%s"]
    (translation,) = fine_tuned_pipeline([" red red red ".join(special_tokens) + "\tcat cat cat"])
    assert [word for word in translation.split() if not word.isalpha()] == special_tokens
    assert "rojo" in translation
    assert translation.count("\t") == 1


def test_pretrained_model_preserves_unencodable_words_and_all_sentences(fine_tuned_pipeline):
    source = "red red red 5 μg ± 2 Łódź. Łódź cat cat cat. Łódź <b>dog dog dog</b>."
    (translation,) = fine_tuned_pipeline([source])
    expected_substrings = ["5", "μg", "±", "2", "rojo", "gato", "perro", "<b>", "</b>"]
    assert [text for text in expected_substrings if text not in translation] == [], translation
    assert translation.count("Łódź") == 3


class MissingUmlautModelStub:
    """A raw-text model whose vocabulary has no `Ä` or `Ö`."""

    def translate_lines(self, lines):
        return ["\ufffdffnen"] * len(lines)

    def find_unencodable_words(self, words):
        return [word for word in words if word in "ÄÖ"]


def test_letter_missing_from_model_vocabulary_is_restored(fine_tuning_run):
    text_processors = smtmwe.load_translator(fine_tuning_run.folder).text_processors
    german_processor = replace(text_processors.target, tokenizer=Tokenizer("de"))
    pipeline = TranslationPipeline(
        LanguagePair(text_processors.source, german_processor),
        RawTextAdapter(MissingUmlautModelStub()),
    )
    assert pipeline(["Open"]) == ["Öffnen"]


def test_lstm_is_fine_tuned_on_mwe_train_pairs_that_are_not_in_test_set(corpus, tmp_path):
    test_source = (corpus["data"] / "test.en").read_text().splitlines()[0]
    (tmp_path / "more.tsv").write_text(f"blood bath\tmasacre\n{test_source}\tx\n")
    run = smtmwe.run(
        **corpus,
        engine="neural",
        neural_model="lstm",
        neural_updates=2,
        beam=1,
        fine_tune=True,
        fine_tune_steps=2,
        fine_tune_share=1,
        mwe_train=tmp_path / "more.tsv",
        out=tmp_path / "run",
    )
    assert list(smtmwe.table(run.report, "fine-tuning")["pairs"]) == [0, 1]


def test_checkpoint_selection_trades_at_most_half_a_bleu_point_for_mwe_score():
    rows = [
        {"dev BLEU": bleu, "dev Score_mwe": mwe_score, "test BLEU": mwe_score}
        for bleu, mwe_score in [(30, 70), (29.6, 75), (29.4, 90), (31, 72)]
    ]
    assert select_checkpoint(rows) == 1


def test_pair_selection_covers_every_expression_before_repeating_one():
    corpus = RawCorpus(["a b 1", "a b 2", "c d", "c d e"], ["x y", "x y", "no", "z w"], [])
    mwes = RawCorpus(["a b", "c d"], ["x y", "z w"], [])
    actual = select_mwe_sentence_pairs(corpus, mwes, LanguagePair("xx", "yy"))
    assert actual.source == ["a b 1", "c d e", "a b 2"]
