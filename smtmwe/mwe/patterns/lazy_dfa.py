"""Determinizing the position automaton, for only the states and words that a corpus reaches."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import or_

import numpy as np

from smtmwe.kernels.arrays import Int32Array, Int64Array, assign_unique_ids
from smtmwe.kernels.hashing import HASH_SEED, mix_hash
from smtmwe.mwe.patterns.automaton import (
    END_ANCHOR,
    START_ANCHOR,
    PatternAutomaton,
    TransitionAction,
    iterate_set_bits,
)
from smtmwe.mwe.patterns.syntax import AttributeConstraint, compile_wildcard
from smtmwe.tagging.tagged_corpus import TaggedCorpus
from smtmwe.text.tokenized_corpus import TokenizedCorpus

INITIAL_STATE = 0

# The token classes of the markers around each sentence. The classes of words follow them.
START_CLASS = 0
END_CLASS = 1
_FIRST_WORD_CLASS = 2


class LazyDfa:
    """A deterministic automaton whose states are created on demand.

    A state is a set of positions. The input symbols are *token classes*: sets of tokens that
    satisfy the same constraints.
    """

    def __init__(self, automaton: PatternAutomaton, corpus: TaggedCorpus) -> None:
        """Prepare to run `automaton` on `corpus`, whose tokens are classified here."""
        self.automaton = automaton
        positions_by_action: dict[TransitionAction, int] = defaultdict(int)
        for index, position in enumerate(automaton.positions):
            positions_by_action[position.action] |= 1 << index
        self.actions = list(positions_by_action)
        """The distinct actions of the automaton."""
        self._action_positions = list(positions_by_action.values())
        self.token_classes, self._positions_by_class = _classify_tokens(automaton, corpus)

        self.accepted_patterns: list[list[int]] = [[]]
        """For each state, the IDs of the patterns that can end in it."""
        self._next_positions_by_state = [automaton.first_positions]
        self._states_by_positions: dict[int, int] = {}
        conditions = automaton.accept_conditions
        self._last_positions = reduce(or_, (condition.last_positions for condition in conditions))
        self._pattern_by_last_position = {
            position: pattern_id
            for pattern_id, condition in enumerate(conditions)
            for position in iterate_set_bits(condition.last_positions)
        }

    def compute_transitions(self, state: int, token_class: int) -> list[tuple[int, int]]:
        """Return the transitions from `state` on a token of `token_class`.

        Each is an index into `actions` and the next state.
        """
        next_positions = (
            self._next_positions_by_state[state] & self._positions_by_class[token_class]
        )
        if not next_positions:
            return []
        return [
            (action_index, self._intern_state(next_positions & positions))
            for action_index, positions in enumerate(self._action_positions)
            if next_positions & positions
        ]

    def find_pattern_id(self, state: int) -> int:
        """Return the first pattern that has a position in `state`, which is not the initial one."""
        positions = list(self._states_by_positions)[state - 1]
        lowest_position = next(iterate_set_bits(positions))
        return next(
            pattern_id
            for pattern_id, condition in enumerate(self.automaton.accept_conditions)
            if condition.last_positions >> lowest_position
        )

    def _intern_state(self, positions: int) -> int:
        """Return the state for a set of `positions`, creating it on first use."""
        if positions not in self._states_by_positions:
            self._states_by_positions[positions] = len(self._next_positions_by_state)
            follow_positions = self.automaton.follow_positions
            follow_sets = (follow_positions[position] for position in iterate_set_bits(positions))
            self._next_positions_by_state.append(reduce(or_, follow_sets))
            pattern_ids = {
                self._pattern_by_last_position[position]
                for position in iterate_set_bits(positions & self._last_positions)
            }
            self.accepted_patterns.append(sorted(pattern_ids))
        return self._states_by_positions[positions]


def _classify_tokens(
    automaton: PatternAutomaton, corpus: TaggedCorpus
) -> tuple[Int32Array, list[int]]:
    """Return the class of each token, and the set of positions that each class matches."""
    positions_by_constraint: dict[AttributeConstraint, int] = defaultdict(int)
    positions_by_anchor: dict[str | None, int] = defaultdict(int)
    for index, position in enumerate(automaton.positions):
        positions_by_anchor[position.anchor] |= 1 << index
        for constraint in position.constraints:
            positions_by_constraint[constraint] |= 1 << index

    attribute_names = sorted({constraint.attribute for constraint in positions_by_constraint})
    attributes = {name: corpus.get_attribute(name) for name in attribute_names}
    matching_ids = _find_matching_word_ids(attributes, positions_by_constraint)

    # Start with one class, and refine the classes by one attribute at a time.
    token_classes, example_tokens = assign_unique_ids(np.zeros_like(corpus.surface.word_ids))
    for name, values in attributes.items():
        signatures = np.full(len(values.vocabulary), HASH_SEED)
        for number, (constraint, word_ids) in enumerate(matching_ids.items(), start=1):
            if constraint.attribute == name:
                signatures[word_ids] = mix_hash(signatures[word_ids], number)
        signature_ids, example_words = assign_unique_ids(signatures)
        keys = token_classes * np.int64(len(example_words)) + signature_ids[values.word_ids]
        token_classes, example_tokens = assign_unique_ids(keys)

    # The bit masks can exceed 64 bits, so the arrays hold Python integers.
    word_class_positions = np.full(len(example_tokens), positions_by_anchor[None], object)
    for constraint, positions in positions_by_constraint.items():
        example_ids = attributes[constraint.attribute].word_ids[example_tokens]
        is_violated = np.isin(example_ids, matching_ids[constraint]) == constraint.is_negated
        word_class_positions[is_violated] &= np.array(~positions, object)
    marker_positions = [positions_by_anchor[START_ANCHOR], positions_by_anchor[END_ANCHOR]]
    return token_classes + _FIRST_WORD_CLASS, [*marker_positions, *word_class_positions]


def _find_matching_word_ids(
    attributes: dict[str, TokenizedCorpus], constraints: Iterable[AttributeConstraint]
) -> dict[AttributeConstraint, Int64Array]:
    """Map each of `constraints` to the IDs of the attribute values that its `value` matches."""
    ids_by_attribute = {
        name: {word: word_id for word_id, word in enumerate(values.vocabulary)}
        for name, values in attributes.items()
    }
    matching_ids = {}
    for constraint in constraints:
        if "*" in constraint.value:
            regex = compile_wildcard(constraint.value)
            is_matching = attributes[constraint.attribute].compute_vocabulary_mask(regex.match)
            matching_ids[constraint] = np.flatnonzero(is_matching)
        else:
            word_id = ids_by_attribute[constraint.attribute].get(constraint.value)
            matching_ids[constraint] = np.array([] if word_id is None else [word_id], np.int64)
    return matching_ids
