"""Helpers that run patterns on small corpora."""

from itertools import pairwise

from smtmwe.mwe.patterns.scanner import find_pattern_matches
from smtmwe.mwe.patterns.syntax import read_patterns
from smtmwe.storage.files import InputFile
from smtmwe.tagging.tagged_corpus import TaggedCorpus
from smtmwe.text.tokenized_corpus import TokenizedCorpus


def parse_patterns(body):
    """Parse a file `p.xml` in which `body`, the content of `<patterns>`, starts at line 2."""
    return read_patterns(InputFile("p.xml", f"<patterns>\n{body}\n</patterns>".encode()))


def create_tagged_corpus(*lines):
    """Return a corpus in which each token of `lines` is also its own lemma and tag."""
    tokens = TokenizedCorpus.from_lines(lines)
    return TaggedCorpus.from_unparsed(tokens, tokens, tokens)


def find_matched_indices(corpus, patterns, **options):
    """Return the token indices of each match, as a set of tuples."""
    matches = find_pattern_matches(corpus, patterns, **options)
    return {tuple(matches.token_indices[start:end]) for start, end in pairwise(matches.offsets)}
