"""The idiomaticity classifier: inputs, training, evaluation, and its use in a run."""

import csv
import io

import numpy as np
import pytest

import smtmwe
from smtmwe import UserError
from smtmwe.mwe.matcher import find_expressions
from smtmwe.mwe.retokenization import MweMerger
from smtmwe.neural.huggingface import hub
from smtmwe.neural.idiomaticity import training
from smtmwe.neural.idiomaticity.examples import IdiomaticityExample, read_examples
from smtmwe.neural.idiomaticity.inputs import ClassifierInputConfig, build_classifier_inputs
from smtmwe.neural.idiomaticity.metrics import build_macro_f1_table, compute_macro_f1
from smtmwe.storage.files import InputFile
from smtmwe.text.constraints import TokenSpan
from smtmwe.text.tokenized_corpus import TokenizedCorpus

FAST_TRAINING_OPTIONS = {"rate": 0.005, "frozen": 0, "batch_size": 16, "jobs": 1}


def write_examples(path, example_count, seed):
    """Write a table in which `war` makes a use idiomatic (0), and `soap` literal (1)."""
    rng = np.random.default_rng(seed)
    rows = [["ID", "Language", "MWE", "Target", "Label"]]
    for index in range(example_count):
        label = index % 2
        cue_word = ("war", "soap")[label]
        mwe = ("blood bath", "red cat")[index // 2 % 2]
        language = ("EN", "PT")[index // 4 % 2]
        filler = rng.choice(["dog", "big", "sees"], 2)
        words = rng.permutation([mwe, cue_word, *filler[: rng.integers(3)]])
        rows.append([index, language, mwe, " ".join(words), label])
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def create_example(mwe, label, **fields):
    return IdiomaticityExample(id="", language="en", mwe=mwe, sentence="", label=label, **fields)


@pytest.fixture(scope="module")
def model_directory(tiny_bert_directory, tmp_path_factory):
    directory = tmp_path_factory.mktemp("idioms")
    train_path = write_examples(directory / "train.csv", 800, seed=0)
    smtmwe.train_idiomaticity(
        train_path,
        directory / "model",
        encoder=tiny_bert_directory,
        epochs=8,
        **FAST_TRAINING_OPTIONS,
    )
    return directory / "model"


def test_evaluation_scores_classifier_and_baselines_by_language(model_directory, tmp_path):
    test_path = write_examples(tmp_path / "test.csv", 80, seed=1)
    train_path = model_directory.parent / "train.csv"
    table = smtmwe.evaluate_idiomaticity(model_directory, test_path, train=train_path)
    assert list(table["language"]) == ["EN", "PT", "all"]
    assert table["macro F1"].min() > 0.95
    assert table["majority"].tolist() == pytest.approx([1 / 3] * 3)


def test_evaluation_without_training_data_omits_copy_baseline(
    model_directory, tmp_path, invoke_cli
):
    test_path = write_examples(tmp_path / "test.csv", 80, seed=1)
    output = invoke_cli("idiomaticity", "evaluate", model_directory, test_path)
    assert "copy the label" not in output


@pytest.fixture
def text_path(tmp_path):
    path = tmp_path / "text.en"
    path.write_text("dog\nwar blood bath\nblood bath soap\n")
    return path


def test_plain_text_prediction_has_row_for_each_occurrence(
    model_directory, text_path, tmp_path, invoke_cli
):
    mwes_path = tmp_path / "mwes.txt"
    mwes_path.write_text("blood bath\n")
    output = invoke_cli("idiomaticity", "predict", model_directory, text_path, "--mwes", mwes_path)
    actual = [(row["ID"], row["Label"]) for row in csv.DictReader(io.StringIO(output))]
    assert actual == [("2-1", "0"), ("3-1", "1")]


def test_plain_text_prediction_requires_mwes_option(model_directory, text_path, invoke_cli):
    assert "--mwes" in invoke_cli("idiomaticity", "predict", model_directory, text_path, status=2)


def test_run_translates_idiomatic_and_literal_uses_differently(model_directory, corpus, tmp_path):
    (tmp_path / "terms.tsv").write_text("blood bath\tmasacre\tidiom\n")
    (tmp_path / "test.tsv").write_text(
        "war blood bath\tguerra masacre\nsoap blood bath\tjabon sangre tina\n"
    )
    (tmp_path / "mwes.tsv").write_text("1\tblood bath\tmasacre\n2\tblood bath\tsangre tina\n")
    run = smtmwe.run(
        **corpus,
        glossary=tmp_path / "terms.tsv",
        dictionary=tmp_path / "terms.tsv",
        test=tmp_path / "test.tsv",
        mwe_test=tmp_path / "mwes.tsv",
        strategy="C1",
        glossary_mode="force",
        idiomaticity=model_directory,
        out=tmp_path / "run",
    )
    pipelines = {
        name: smtmwe.load_translator(run.folder, name, memory=False) for name in ("baseline", "C1")
    }
    for pipeline in pipelines.values():
        actual = pipeline(["war blood bath", "soap blood bath"])
        assert actual == ["guerra masacre", "jabon sangre tina"]
    table = smtmwe.table(run.report, "mwe-accuracy").set_index(["by", "group"])
    assert table.loc["predicted", "baseline"].to_dict() == {"idiomatic": 100, "literal": 100}
    merger = pipelines["C1"].translator.system.merger.source
    occurrence_count = (corpus["data"] / "train.en").read_text().count("blood bath")
    assert 0 < len(merger.excluded_position_hashes) < occurrence_count * 2


def test_merger_skips_only_the_excluded_occurrence():
    corpus = TokenizedCorpus.from_lines(["a b c a b", "a b"])
    merger = MweMerger.from_expression_lists([TokenizedCorpus.from_lines(["a b"])])
    merger = merger.exclude_spans(corpus, [TokenSpan(sentence_index=0, start=3, end=5)])
    assert merger.merge_corpus(corpus).lines() == ["a&_b c a b", "a&_b"]


def test_per_language_classifier_covers_only_training_languages(tiny_bert_directory, tmp_path):
    train_path = write_examples(tmp_path / "train.csv", 1600, seed=0)
    options = {"encoder": tiny_bert_directory, "epochs": 6, "per_language": True, "tagged": "all"}
    validation_log = smtmwe.train_idiomaticity(
        train_path, tmp_path / "model", **options, **FAST_TRAINING_OPTIONS
    )
    assert set(validation_log["language"]) == {"en", "pt"}
    (tmp_path / "gl.csv").write_text("MWE,Target,Language\na b,a b,GL\n")
    with pytest.raises(UserError, match="none for GL"):
        smtmwe.predict_idiomaticity(tmp_path / "model", tmp_path / "gl.csv")


def train_with_stubbed_predictions(predictions, encoder, directory, monkeypatch):
    """Train for one epoch. Validations see each of `predictions`, and then a single class."""
    remaining_predictions = iter(predictions)
    monkeypatch.setattr(
        training,
        "convert_probabilities_to_labels",
        lambda _: next(remaining_predictions, np.ones(16)),
    )
    train_path = write_examples(directory / "train.csv", 16, seed=0)
    return smtmwe.train_idiomaticity(
        train_path, directory / "model", encoder=encoder, epochs=1, **FAST_TRAINING_OPTIONS
    )


def test_training_restarts_after_single_class_predictions(
    tiny_bert_directory, tmp_path, monkeypatch
):
    predictions = [np.zeros(16), np.arange(16) % 2]
    validation_log = train_with_stubbed_predictions(
        predictions, tiny_bert_directory, tmp_path, monkeypatch
    )
    assert list(validation_log["attempt"]) == [1, 2]


def test_training_fails_if_every_attempt_predicts_single_class(
    tiny_bert_directory, tmp_path, monkeypatch
):
    with pytest.raises(UserError, match="one class"):
        train_with_stubbed_predictions([], tiny_bert_directory, tmp_path, monkeypatch)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(("has_one_shot", "expected_train_count"), [(False, 0), (True, 4)])
def test_validation_split_holds_out_entire_expressions(has_one_shot, expected_train_count):
    examples = [create_example(f"m{index // 6}", label=index % 2) for index in range(120)]
    if has_one_shot:
        examples.append(create_example("shot", label=0, is_one_shot=True))
    train_indices, validation_indices = training.split_train_validation(examples)
    held_out_mwes = {examples[index].mwe for index in validation_indices}
    assert len(held_out_mwes) == 2
    assert sorted(train_indices + validation_indices) == list(range(len(examples)))
    actual_train_count = sum(examples[index].mwe in held_out_mwes for index in train_indices)
    assert actual_train_count == expected_train_count


@pytest.mark.parametrize("seed", range(20))
def test_input_is_cropped_around_tagged_expression(tiny_bert_directory, seed):
    rng = np.random.default_rng(seed)
    phrases = ["dog", "Blood-baths", "blood bath"]
    previous_sentence = " ".join(rng.choice(phrases, 9))
    right_context = " ".join(rng.choice(phrases, 9))
    example = IdiomaticityExample(
        id="",
        language="en",
        mwe="blood bath",
        sentence=f"{'cat ' * rng.integers(30)}blood bath {right_context}",
        previous_sentence=previous_sentence,
        next_sentence="war " * 50,
    )
    config = ClassifierInputConfig(
        context_sentence_count=3,
        tagged_occurrences=rng.choice(["first", "all"]),
        has_mwe_segment=True,
        max_context_tokens=int(rng.integers(1, 20)),
    )
    (actual,) = build_classifier_inputs([example], config, hub.load_tokenizer(tiny_bert_directory))

    assert actual.text[actual.char_span.start - 2 : actual.char_span.end + 2] == "§ blood bath §"
    assert len(actual.text.replace("§", "").split()) <= config.max_context_tokens + 2
    tag_count = actual.text.count("§")
    assert tag_count == 2 or (config.tagged_occurrences == "all" and tag_count % 2 == 0)
    suffix = actual.text[actual.char_span.end :]
    assert suffix.lower().count("blood") == suffix.count("bath")


def test_matcher_ignores_case_hyphens_and_inflection():
    line = "Os Elefantes-Brancos e o elefante, branco"
    (matches,) = find_expressions([line], ["elefante branco"], "PT")
    assert [line[match.start : match.end] for match in matches] == ["Elefantes-Brancos"]


def test_macro_f1_averages_over_labels():
    actual = compute_macro_f1(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]))
    assert actual == pytest.approx(11 / 15)


def test_copy_baseline_predicts_training_label_of_each_expression():
    examples = [create_example("a", 0), create_example("b", 1), create_example("b", 1)]
    *_, overall_row = build_macro_f1_table(examples, np.zeros(3), training_examples=examples)
    assert overall_row["copy the label"] == 1


def test_matcher_finds_over_97_percent_of_semeval_expressions(shared_directory):
    dev_file = InputFile.from_path(shared_directory / "data/semeval2022-2a/dev.csv")
    examples = read_examples(dev_file, "en")
    assert len(examples) == 739
    has_match = [
        bool(find_expressions([example.sentence], [example.mwe], example.language)[0])
        for example in examples
    ]
    assert np.mean(has_match) > 0.97
