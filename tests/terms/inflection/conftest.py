"""An inflection model that is trained on a synthetic target language with three cases."""

import random

import pytest

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.terms.inflection.training import train_inflection_model
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

SUFFIXES_BY_GOVERNOR = {"so": ("a", "a"), "see": ("u", "o"), "in": ("ē", "ē")}
"""For the source word before a noun phrase: the suffixes of the target noun and its adjective."""


@pytest.fixture(scope="session")
def inflection_model():
    rng = random.Random(1)
    stems = ["".join(rng.choices("bdgklmnprstv", k=5)) for _ in range(60)]
    source_lines = []
    target_lines = []
    for _ in range(4000):
        (governor,) = rng.choices(list(SUFFIXES_BY_GOVERNOR), weights=[2, 1, 1])
        noun = rng.choice(stems[:50])
        adjective = rng.choice(stems[50:])
        noun_suffix, adjective_suffix = SUFFIXES_BY_GOVERNOR[governor]
        source_lines.append(f"{governor} the {adjective} {noun}")
        target_lines.append(f"{adjective}{adjective_suffix} {noun}{noun_suffix}")
        if rng.random() < 0.1:
            source_lines.append(f"so the {adjective} {noun} too")
            target_lines.append(f"{adjective}a {noun}as")
    bitext = Bitext(
        TokenizedCorpus.from_lines(source_lines), TokenizedCorpus.from_lines(target_lines)
    )
    alignment = WordAlignment.from_lines(["2-0 3-1"] * len(source_lines))
    return train_inflection_model(bitext, alignment, LanguagePair("en", "xx"))
