"""Tests of finding expressions that match no pattern, but are translated as a unit."""

import random

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.mwe.dictionary.fixed_expressions import find_fixed_expression_pairs
from smtmwe.mwe.dictionary.occurrences import find_candidate_occurrences
from smtmwe.tagging.tagger import tag_corpus
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

IDIOM_TRANSLATION = "faire autruche"
LITERAL_PAIRS = [
    ("bury", "enterrer"),
    ("buried", "enterré"),
    ("head", "tête"),
    ("heads", "têtes"),
    ("sand", "sable"),
]
IDIOM_PAIRS = [
    (f"{verb} {possessive} {noun} in the sand", IDIOM_TRANSLATION)
    for verb in ("bury", "buried")
    for possessive, noun in (("my", "head"), ("his", "head"), ("our", "heads"), ("their", "heads"))
]


def build_aligned_bitext(phrase_pairs):
    """Put each of `phrase_pairs` between two random filler words. Return it with its alignment."""
    rng = random.Random(0)
    fillers = {
        f"w{first}{second}k": f"{second}{first}ux" for first in "bcdfg" for second in "lmnpr"
    }
    source_lines = []
    target_lines = []
    alignment_lines = []
    for source, target in phrase_pairs:
        left, right = rng.sample(sorted(fillers), 2)
        source_lines.append(f"{left} , {source} , {right}")
        target_lines.append(f"{fillers[left]} , {target} , {fillers[right]}")
        alignment_lines.append("2-2 4-3 7-3" if target == IDIOM_TRANSLATION else "2-2")
    bitext = Bitext(
        TokenizedCorpus.from_lines(source_lines), TokenizedCorpus.from_lines(target_lines)
    )
    return bitext, WordAlignment.from_lines(alignment_lines)


def find_untagged_candidates(corpus, language):
    return find_candidate_occurrences(
        tag_corpus(corpus, language, None), language, pattern_file=None
    )


def test_idiom_is_found_across_inflections_and_possessives():
    bitext, alignment = build_aligned_bitext(LITERAL_PAIRS * 30 + IDIOM_PAIRS)

    pairs = find_fixed_expression_pairs(
        bitext,
        alignment,
        source_occurrences=find_untagged_candidates(bitext.source, "en"),
        target_occurrences=find_untagged_candidates(bitext.target, "fr"),
    )

    actual = list(zip(pairs.source.to_lines(), pairs.target.to_lines(), strict=True))
    assert ("bury their heads in the sand", IDIOM_TRANSLATION) in actual
