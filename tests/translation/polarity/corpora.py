"""Small word-aligned corpora in English and two invented languages, which have no word list."""

from functools import cache

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.polarity.learning import learn_polarity_model

VERBS = ["open", "save", "send", "copy", "move", "load", "read", "sort", "find", "edit"]
NOUNS = ["file", "page", "note"]


def translate_word(word):
    return f"{word[::-1]}ar"


def learn_model(rows):
    """Learn from `rows` of a source, a target and their links."""
    sources, targets, links = zip(*rows, strict=True)
    bitext = Bitext(TokenizedCorpus.from_lines(sources), TokenizedCorpus.from_lines(targets))
    return learn_polarity_model(bitext, WordAlignment.from_lines(links), LanguagePair("en", "xx"))


def list_rows(negate_verb, negated_links):
    rows = []
    for noun in NOUNS:
        for verb in VERBS:
            subject, predicate = translate_word(noun), translate_word(verb)
            rows += [(f"{noun} {verb}", f"{subject} {predicate}", "0-0 1-1")] * 2
            rows.append(
                (f"{noun} not {verb}", f"{subject} {negate_verb(predicate)}", negated_links)
            )
    return rows


@cache
def get_particle_model():
    """The negator is the word `mu`."""
    rows = list_rows(lambda verb: f"mu {verb}", "0-0 1-1 2-2")
    rows += [("file not exist", "elifar mu tsixe", "0-0 1-1 2-2")] * 6
    rows += [("file missing", "elifar mu tsixe", "0-0 1-1 1-2")] * 3
    rows += [("file missing", "elifar tnesba", "0-0 1-1")] * 3
    rows += [("file not writable", "elifar dekcol", "0-0 2-1")]
    return learn_model(rows)


@cache
def get_prefix_model():
    """The negator is the prefix `mu`, with which the word for `or` starts too."""
    rows = list_rows(lambda verb: f"mu{verb}", "0-0 2-1")
    rows += [("file or page", "elifar mubo egapar", "0-0 1-1 2-2")] * 3
    return learn_model(rows)
