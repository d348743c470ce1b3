"""Each strategy changes translations as designed, on a synthetic language pair."""

import random

import pytest

import smtmwe
from smtmwe.experiment.strategies import STRATEGIES, resolve_strategy_names

FILLER_TRANSLATIONS = {
    f"e{first}{second}x": f"{second}{first}os" for first in "bcdfgh" for second in "klmnpr"
}
WORD_TRANSLATIONS = (
    FILLER_TRANSLATIONS
    | {"kick": "patear", "bucket": "cubo", "spill": "verter", "beans": "judias"}
    | {"hot": "caliente", "dog": "perro", "barks": "ladra"}
    | {"white": "blanco", "elephant": "elefante", "black": "negro", "swan": "cisne"}
)
UNSEEN_IDIOM = "kick bucket"
"""In the dictionary, but not in the training corpus."""
LOW_SCORE_IDIOM = "spill beans"
"""The same, with a dictionary score below the threshold."""
OVERLAPPING_PHRASE = "hot dog barks"
"""The dictionary entry `hot dog` overlaps the more frequent collocation `dog barks`."""
IN_DICTIONARY_PHRASE = "white elephant"
OUT_OF_DICTIONARY_PHRASE = "black swan"
"""These two have the same training statistics. Only the dictionary marks the first as an idiom."""
DICTIONARY_LINES = [
    f"{UNSEEN_IDIOM} ||| morir ||| 0.9",
    f"{LOW_SCORE_IDIOM} ||| confesar ||| 0.5",
    "hot dog ||| salchicha ||| 0.9",
    f"{IN_DICTIONARY_PHRASE} ||| estorbo ||| 0.9",
]


def translate_literally(words):
    return " ".join(WORD_TRANSLATIONS[word] for word in words)


def generate_corpus_files():
    """Return the lines of the training set, the dev set and the extra LM text, by file name."""
    rng = random.Random(1)
    filler_words = list(FILLER_TRANSLATIONS)

    def generate_pair(phrase, translation=None):
        """Return a TSV line with `phrase` between fillers. By default it translates literally."""
        prefix = rng.sample(filler_words, 2)
        suffix = rng.sample(filler_words, 2)
        translation = translation or translate_literally(phrase.split())
        source = f"{' '.join(prefix)} , {phrase} , {' '.join(suffix)}"
        target = f"{translate_literally(prefix)} , {translation} , {translate_literally(suffix)}"
        return f"{source}\t{target}"

    train_lines = [generate_pair(word) for word in WORD_TRANSLATIONS for _ in range(12)]
    train_lines += [generate_pair("dog barks") for _ in range(30)]
    train_lines += [generate_pair("hot dog", "salchicha") for _ in range(12)]
    dev_translations = {
        UNSEEN_IDIOM: "morir",
        LOW_SCORE_IDIOM: "confesar",
        OVERLAPPING_PHRASE: None,
        "dog barks": None,
    }
    dev_lines = [
        generate_pair(phrase, translation)
        for phrase, translation in dev_translations.items()
        for _ in range(6)
    ]
    lm_lines = [line.split("\t")[1] for line in dev_lines]
    for phrase, idiomatic_translation, dev_translation in [
        (IN_DICTIONARY_PHRASE, "estorbo", "estorbo"),
        (OUT_OF_DICTIONARY_PHRASE, "lujoso", None),
    ]:
        train_translations = [idiomatic_translation, None, None] * 6
        train_lines += [generate_pair(phrase, translation) for translation in train_translations]
        dev_lines += [generate_pair(phrase, dev_translation) for _ in range(6)]
    return {"train.tsv": train_lines, "dev.tsv": dev_lines, "more.txt": lm_lines}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A run of all strategies on the synthetic corpus."""
    directory = tmp_path_factory.mktemp("toy")
    lines_by_file_name = generate_corpus_files() | {"dictionary.txt": DICTIONARY_LINES}
    for file_name, lines in lines_by_file_name.items():
        (directory / file_name).write_text("\n".join(lines))
    return smtmwe.run(
        data=directory,
        test=directory / "dev.tsv",
        source="en",
        target="es",
        strategy="all",
        runs=1,
        dictionary=directory / "dictionary.txt",
        threshold=0.8,
        lm_text=directory / "more.txt",
        out=directory / "run",
    )


def load_pipeline(run, system_name, use_tuned_weights=False):
    """By default the system gets its initial weights, so that tuning noise has no effect."""
    pipeline = smtmwe.load_translator(run.folder, system_name, memory=False)
    if not use_tuned_weights:
        feature_layout = pipeline.translator.system.model.feature_layout
        pipeline.translator.weights[:] = feature_layout.create_default_weights()
    return pipeline


def add_context(phrase):
    return f"ebkx , {phrase} , eclx"


def translate_phrase(run, system_name, phrase, use_tuned_weights=False):
    """Translate `phrase` between two filler words, and return its part of the output."""
    pipeline = load_pipeline(run, system_name, use_tuned_weights)
    (line,) = pipeline([add_context(phrase)])
    return line.split(",")[1].strip()


def translate_equally_frequent_phrases(run, system_name):
    return [
        translate_phrase(run, system_name, phrase, use_tuned_weights=True)
        for phrase in (IN_DICTIONARY_PHRASE, OUT_OF_DICTIONARY_PHRASE)
    ]


def test_baseline_translates_literally(run):
    assert translate_phrase(run, "baseline", UNSEEN_IDIOM) == "patear cubo"
    assert translate_phrase(run, "baseline", OVERLAPPING_PHRASE) == "caliente perro ladra"


@pytest.mark.parametrize(
    "system_name", ["D1-1", "D1-2", "D2-2", "D3", "C3", "C4", "C5", "C6", "best"]
)
def test_dictionary_translates_unseen_idiom(run, system_name):
    assert translate_phrase(run, system_name, UNSEEN_IDIOM) == "morir"
    assert translate_phrase(run, system_name, "dog barks") == "perro ladra"


@pytest.mark.parametrize("system_name", ["D2-1", "D3"])
def test_dictionary_raises_score_of_existing_phrase_pair(run, system_name):
    assert translate_equally_frequent_phrases(run, system_name) == ["estorbo", "negro cisne"]


def test_baseline_cannot_distinguish_equally_frequent_phrases(run):
    actual = translate_equally_frequent_phrases(run, "baseline")
    assert actual in (["blanco elefante", "negro cisne"], ["estorbo", "lujoso"])


def test_only_large_dictionary_has_low_score_entries(run):
    assert translate_phrase(run, "retrain-large", LOW_SCORE_IDIOM) == "confesar"
    assert translate_phrase(run, "retrain", LOW_SCORE_IDIOM) == "verter judias"


@pytest.mark.parametrize("system_name", ["C1", "C2"])
def test_merged_dictionary_entry_is_translated_as_a_unit(run, system_name):
    assert translate_phrase(run, system_name, OVERLAPPING_PHRASE) == "salchicha ladra"


@pytest.mark.parametrize("system_name", ["S1", "S2", "S3"])
def test_collocation_is_merged_unless_a_stronger_one_overlaps(run, system_name):
    assert translate_phrase(run, system_name, "hot dog") == "salchicha"
    assert translate_phrase(run, system_name, OVERLAPPING_PHRASE) == "caliente perro ladra"


def test_unknown_merged_token_falls_back_to_its_words(run):
    assert translate_phrase(run, "concat-dictionary", UNSEEN_IDIOM) == "patear cubo"


def test_hybrid_reports_source_table_of_each_phrase(run):
    (result,) = load_pipeline(run, "hybrid").translate_messages([add_context(UNSEEN_IDIOM)])
    table_names = {phrase.origin for phrase in result.phrases}
    assert table_names == {"dictionary", "joined table"}


def test_names_and_paper_codes_resolve_to_unique_names():
    actual = resolve_strategy_names(["d2-2", "dual-table", "S1"])
    assert actual == ["baseline", "dual-table", "concat"]


def test_all_excludes_opt_in_strategies():
    opt_in_names = {
        "best-without-mwes",
        "concat-identified",
        "combined",
        "augment",
        "augment-slots",
    }
    expected = [name for name in STRATEGIES if name not in opt_in_names]
    assert resolve_strategy_names(["all"]) == expected
