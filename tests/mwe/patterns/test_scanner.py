"""Tests of matching patterns against a corpus."""

import random

import pytest

import smtmwe
from smtmwe.mwe.patterns.scanner import find_pattern_matches
from smtmwe.mwe.patterns.syntax import PatternWord

from .matching import create_tagged_corpus, find_matched_indices, parse_patterns


def generate_group_xml(rng, max_depth):
    children = []
    for _ in range(rng.randint(1, 3)):
        if max_depth and rng.random() < 0.5:
            children.append(generate_group_xml(rng, max_depth - 1))
        else:
            children.append(f'<w pos="{rng.choice("ab*")}"/>')
    name = rng.choice(["pat", "either"])
    repeat = rng.choice(["", "", "?", "*", "+", "{2}", "{1,2}", "{2,}"])
    is_ignored = rng.random() < 0.25
    return f'<{name} repeat="{repeat}" ignore="{is_ignored}">{"".join(children)}</{name}>'


def match_exhaustively(node, tags, states, is_captured):
    """Return the states that follow from `states` by matching `node` against `tags`.

    A state is the index of the next token, and the indices of the captured tokens.
    """
    if isinstance(node, PatternWord):
        (constraint,) = node.constraints
        return {
            (index + 1, (*captures, index) if is_captured else captures)
            for index, captures in states
            if index < len(tags) and constraint.value in ("*", tags[index])
        }
    is_captured = is_captured and "ignore" not in node.flags
    min_count, max_count = node.repeat_range
    final_states = set() if min_count else set(states)
    for count in range(1, (max_count or len(tags) + min_count) + 1):
        if node.is_alternation:
            branches = [
                match_exhaustively(child, tags, states, is_captured) for child in node.children
            ]
            states = set().union(*branches)
        else:
            for child in node.children:
                states = match_exhaustively(child, tags, states, is_captured)
        if count >= min_count:
            final_states |= states
    return final_states


@pytest.mark.parametrize("seed", range(60))
def test_matches_equal_exhaustive_search(seed):
    rng = random.Random(seed)
    body = generate_group_xml(rng, max_depth=2) + generate_group_xml(rng, max_depth=1)
    patterns = parse_patterns(body)
    tags = rng.choices("abc", k=6)
    initial_states = {(index, ()) for index in range(len(tags))}
    expected = {
        captures
        for pattern in patterns
        for _, captures in match_exhaustively(pattern, tags, initial_states, is_captured=True)
        if captures
    }
    assert find_matched_indices(create_tagged_corpus(" ".join(tags)), patterns) == expected


def test_nested_repeats_do_not_take_exponential_time():
    patterns = parse_patterns(
        '<pat><pat repeat="+"><pat repeat="+"><w pos="a"/></pat></pat><w pos="b"/></pat>'
    )
    corpus = create_tagged_corpus("a " * 300, "a a b")
    assert len(find_matched_indices(corpus, patterns)) == 2


def test_pattern_with_exponentially_many_matches_is_reported_with_its_line():
    patterns = parse_patterns(
        '<pat><w/></pat>\n<either repeat="+"><w/><pat ignore="true"><w/></pat></either>'
    )
    expected_message = "line 3: this pattern has more than 10,000,000 partial matches"
    with pytest.raises(smtmwe.UserError, match=expected_message):
        find_pattern_matches(create_tagged_corpus("a " * 60), patterns)


def test_gapped_matches_are_disjoint_if_overlap_is_false():
    patterns = parse_patterns(
        '<pat><w pos="a"/><pat ignore="true" repeat="*"><w/></pat><w pos="b"/></pat>'
    )
    corpus = create_tagged_corpus("a c c a b a b")
    actual = find_matched_indices(corpus, patterns, mode="shortest", overlap=False)
    assert actual == {(0, 4), (5, 6)}
