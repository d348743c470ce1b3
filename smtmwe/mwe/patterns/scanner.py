"""Matching patterns against a corpus.

A *thread* is a partial match. One starts at every token, and all advance in lockstep, as rows of
arrays. The scanner reads a *padded* corpus, which has a marker before and after each sentence.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from smtmwe.errors import UserError, validate_choice
from smtmwe.kernels.arrays import (
    Array,
    BoolArray,
    Int64Array,
    assign_unique_ids,
    compute_offsets,
    concatenate_ranges,
)
from smtmwe.kernels.hashing import HASH_SEED, hash_strings, mix_hash
from smtmwe.mwe.match_array import MatchArray
from smtmwe.mwe.patterns.automaton import PatternAutomaton, TransitionAction
from smtmwe.mwe.patterns.lazy_dfa import END_CLASS, INITIAL_STATE, START_CLASS, LazyDfa
from smtmwe.mwe.patterns.syntax import PatternGroup
from smtmwe.tagging.tagged_corpus import TOKEN_ATTRIBUTES, TaggedCorpus

MAX_PARTIAL_MATCH_COUNT = 10_000_000
"""The limit for one block of start positions. Only a pattern with exponentially many matches, or
an unbounded gap in a very long sentence, reaches it."""

_STARTS_PER_BLOCK = 1 << 15
_PATTERN_KEY_STRIDE = np.int64(2**40)
"""Exceeds every padded index, so that a pattern ID and an index combine into one sort key."""
_FINGERPRINT_ATTRIBUTES = ("surface", "lemma", "pos")
"""The attributes in which the words of a `<backpat>` must equal those of its group."""
_ROOT_NODE = 0


class _ScanResult(NamedTuple):
    """Matches, each with the range of the padded corpus that it spans, ignored words included."""

    matches: MatchArray
    starts: Int64Array
    ends: Int64Array


class _MatchThreads(NamedTuple):
    """Partial matches. Each array has one row for each thread."""

    starts: Int64Array
    """Indices into the padded corpus."""
    states: Int64Array
    nodes: Int64Array
    """The `_CaptureTrie` node of the last captured token."""
    capture_counts: Int64Array
    capture_hashes: Int64Array
    """A hash of the indices of the captured tokens."""
    registers: Int64Array
    """Shape `(thread_count, register_count)`. A token is stored as its index plus 1."""

    @classmethod
    def from_starts(cls, starts: Int64Array, register_count: int) -> _MatchThreads:
        return cls(
            starts=starts,
            states=np.full_like(starts, INITIAL_STATE),
            nodes=np.full_like(starts, _ROOT_NODE),
            capture_counts=np.zeros_like(starts),
            capture_hashes=np.full_like(starts, HASH_SEED),
            registers=np.zeros((len(starts), register_count), np.int64),
        )

    def select_rows(self, rows: Array) -> _MatchThreads:
        return _MatchThreads(*(column[rows] for column in self))

    def remove_duplicates(self) -> _MatchThreads:
        """Return one of each set of threads with equal captures, start, state and registers."""
        keys = mix_hash(mix_hash(self.capture_hashes, self.starts), self.states)
        for register_values in self.registers.T:
            keys = mix_hash(keys, register_values)
        _, first_rows = assign_unique_ids(keys)
        return self.select_rows(first_rows)


class _AcceptedThreads(NamedTuple):
    """Complete matches, whose tokens are still in a `_CaptureTrie`."""

    nodes: Int64Array
    capture_counts: Int64Array
    pattern_ids: Int64Array
    starts: Int64Array
    ends: Int64Array

    @classmethod
    def create_empty(cls) -> _AcceptedThreads:
        return cls(*(np.zeros(0, np.int64) for _ in cls._fields))


class _CaptureTrie:
    """The captured tokens of all threads. A node holds a token, and its parent the previous one."""

    def __init__(self) -> None:
        self._parent_blocks = [np.zeros(1, np.int64)]
        self._token_blocks = [np.zeros(1, np.int64)]
        self._node_count = 1

    def add_nodes(self, parents: Int64Array, token_indices: Int64Array) -> Int64Array:
        """Add a child for each of `parents`, which holds its `token_indices`. Return the nodes."""
        nodes = np.arange(self._node_count, self._node_count + len(parents))
        self._parent_blocks.append(parents)
        self._token_blocks.append(token_indices)
        self._node_count += len(parents)
        return nodes

    def backtrack_matches(self, accepted: _AcceptedThreads) -> MatchArray:
        """Return the tokens on the path from the root to each node of `accepted`."""
        parents = np.concatenate(self._parent_blocks)
        node_tokens = np.concatenate(self._token_blocks)
        offsets = compute_offsets(accepted.capture_counts)
        token_indices = np.empty(offsets[-1], np.int64)
        nodes = accepted.nodes
        output_indices = offsets[1:] - 1
        while len(nodes):
            token_indices[output_indices] = node_tokens[nodes]
            nodes = parents[nodes]
            has_token = nodes != _ROOT_NODE
            nodes = nodes[has_token]
            output_indices = output_indices[has_token] - 1
        return MatchArray(token_indices, offsets, accepted.pattern_ids.astype(np.int32))


def find_pattern_matches(
    corpus: TaggedCorpus, patterns: Sequence[PatternGroup], mode: str = "all", overlap: bool = True
) -> MatchArray:
    """Return the distinct matches of `patterns` in `corpus`, in corpus order.

    `mode` selects `all`, the `longest` or the `shortest` of the matches that have the same pattern
    and start. Unless `overlap`, a match is dropped if it overlaps an earlier one of its pattern.
    """
    mode = validate_choice("mode", mode, ("all", "longest", "shortest"))
    if mode == "all" and not overlap:
        raise UserError(
            "Mode `all` includes overlapping matches. To exclude them, choose --mode longest or "
            "shortest."
        )
    scanner = _PatternScanner(corpus, patterns)
    block_starts = range(0, max(scanner.padded_length, 1), _STARTS_PER_BLOCK)
    results = [scanner.scan_block(block_start) for block_start in block_starts]
    matches = MatchArray.concatenate_all([result.matches for result in results])
    if mode != "all":
        starts = np.concatenate([result.starts for result in results])
        ends = np.concatenate([result.ends for result in results])
        matches = _select_matches(_ScanResult(matches, starts, ends), mode, overlap)
    return matches.remove_duplicates()


def _select_matches(result: _ScanResult, mode: str, overlap: bool) -> MatchArray:
    """Return the longest or shortest match for each pattern and start. More captures break ties."""
    matches = result.matches
    end_keys = -result.ends if mode == "longest" else result.ends
    order = np.lexsort((-matches.lengths, end_keys, result.starts, matches.pattern_ids))
    pattern_keys = matches.pattern_ids * _PATTERN_KEY_STRIDE
    start_keys = pattern_keys + result.starts
    _, first_ranks = assign_unique_ids(start_keys[order])
    rows = order[first_ranks]
    if not overlap:
        rows = rows[
            _select_disjoint_ranges(start_keys[rows], pattern_keys[rows] + result.ends[rows])
        ]
    return matches.select_rows(rows)


def _select_disjoint_ranges(starts: Int64Array, ends: Int64Array) -> Int64Array:
    """Return the indices of the ranges, sorted by start, that overlap no earlier selected one."""
    selected_indices = []
    previous_end = 0
    for index, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        if start >= previous_end:
            selected_indices.append(index)
            previous_end = end
    return np.array(selected_indices, np.int64)


class _PatternScanner:
    """Runs the automaton of some patterns on the padded corpus."""

    def __init__(self, corpus: TaggedCorpus, patterns: Sequence[PatternGroup]) -> None:
        self._corpus = corpus
        self._patterns = patterns
        self._dfa = LazyDfa(PatternAutomaton(patterns), corpus)
        self._transition_cache: dict[int, list[tuple[int, int]]] = {}

        padded_offsets = compute_offsets(corpus.surface.lengths + 2)
        padded_indices = concatenate_ranges(padded_offsets[:-1] + 1, corpus.surface.lengths)
        self.padded_length = int(padded_offsets[-1])
        self._token_classes = np.full(self.padded_length + 1, END_CLASS, np.int32)
        """By padded index, with an extra element for threads that run past the end."""
        self._token_classes[padded_offsets[:-1]] = START_CLASS
        self._token_classes[padded_indices] = self._dfa.token_classes
        self._token_indices = np.zeros(self.padded_length, np.int64)
        """Maps a padded index to a corpus index."""
        self._token_indices[padded_indices] = np.arange(len(padded_indices))

    @cached_property
    def _attribute_hashes(self) -> dict[str, Int64Array]:
        """For each attribute, the hash of each token's value."""
        hashes = {}
        for name in TOKEN_ATTRIBUTES:
            values = self._corpus.get_attribute(name)
            hashes[name] = hash_strings(values.vocabulary)[values.word_ids]
        return hashes

    @cached_property
    def _head_indices(self) -> Int64Array:
        return self._corpus.compute_head_indices()

    def scan_block(self, block_start: int) -> _ScanResult:
        """Return the matches that start in the block at the padded index `block_start`."""
        block_end = min(block_start + _STARTS_PER_BLOCK, self.padded_length)
        register_count = self._dfa.automaton.register_count
        threads = _MatchThreads.from_starts(np.arange(block_start, block_end), register_count)
        trie = _CaptureTrie()
        accepted_by_length = [_AcceptedThreads.create_empty()]
        consumed_count = 0
        partial_match_count = 0
        while len(threads.starts):
            threads, is_captured = self._advance_threads(threads, consumed_count)
            partial_match_count += len(threads.starts)
            if partial_match_count > MAX_PARTIAL_MATCH_COUNT:
                raise UserError(self._format_match_limit_error(threads))
            tokens = self._token_indices[threads.starts[is_captured] + consumed_count]
            threads.nodes[is_captured] = trie.add_nodes(threads.nodes[is_captured], tokens)
            threads.capture_counts[:] += is_captured
            threads.capture_hashes[is_captured] = mix_hash(
                threads.capture_hashes[is_captured], tokens
            )
            consumed_count += 1
            if register_count:  # Without registers, no two paths lead to equal threads.
                threads = threads.remove_duplicates()
            accepted_by_length.append(self._find_accepted_threads(threads, consumed_count))

        accepted = _AcceptedThreads(*map(np.concatenate, zip(*accepted_by_length, strict=True)))
        return _ScanResult(
            matches=trie.backtrack_matches(accepted),
            # The markers that anchors have consumed do not count.
            starts=accepted.starts + (self._token_classes[accepted.starts] == START_CLASS),
            ends=accepted.ends - (self._token_classes[accepted.ends - 1] == END_CLASS),
        )

    def _advance_threads(
        self, threads: _MatchThreads, consumed_count: int
    ) -> tuple[_MatchThreads, BoolArray]:
        """Consume one token. Return the successor threads, and whether each captures the token."""
        padded_indices = np.minimum(threads.starts + consumed_count, self.padded_length)
        input_keys = threads.states << 32 | self._token_classes[padded_indices]
        input_ids, first_rows = assign_unique_ids(input_keys)
        transition_lists = [self._get_transitions(key) for key in input_keys[first_rows].tolist()]
        list_lengths = np.array([len(transitions) for transitions in transition_lists])
        transition_table = np.array(list(chain.from_iterable(transition_lists)), np.int64)

        successor_counts = list_lengths[input_ids]
        table_rows = concatenate_ranges(compute_offsets(list_lengths)[input_ids], successor_counts)
        action_indices, next_states = transition_table.reshape(-1, 2)[table_rows].T
        parent_rows = np.repeat(np.arange(len(input_ids)), successor_counts)
        threads = threads.select_rows(parent_rows)._replace(states=next_states)

        is_alive = threads.starts + consumed_count < self.padded_length
        for action_index, action in enumerate(self._dfa.actions):
            if action == TransitionAction(action.is_captured):  # It uses no register.
                continue
            rows = np.flatnonzero(is_alive & (action_indices == action_index))
            if len(rows):
                tokens = self._token_indices[threads.starts[rows] + consumed_count]
                registers = threads.registers[rows]
                is_alive[rows] = self._apply_action(action, tokens, registers)
                threads.registers[rows] = registers
        is_capturing = np.array([action.is_captured for action in self._dfa.actions], np.bool_)
        return threads.select_rows(is_alive), is_capturing[action_indices[is_alive]]

    def _get_transitions(self, input_key: int) -> list[tuple[int, int]]:
        """Return the transitions for `input_key`: a state, and a token class in the low 32 bits."""
        if input_key not in self._transition_cache:
            state, token_class = divmod(input_key, 1 << 32)
            self._transition_cache[input_key] = self._dfa.compute_transitions(state, token_class)
        return self._transition_cache[input_key]

    def _apply_action(
        self, action: TransitionAction, tokens: Int64Array, registers: Int64Array
    ) -> BoolArray:
        """Update the `registers` of threads that consume `tokens`. Return which threads survive."""
        is_valid = np.ones(len(tokens), np.bool_)
        for constraint, register in action.register_constraints:
            stored_tokens = registers[:, register] - 1
            actual_hashes = self._attribute_hashes[constraint.attribute][tokens]
            expected_hashes = self._attribute_hashes[constraint.value][stored_tokens]
            is_equal = (actual_hashes == expected_hashes) & (stored_tokens >= 0)
            is_valid &= is_equal != constraint.is_negated
        if action.preceding_head_register is not None:
            heads = self._head_indices[tokens]
            is_valid &= (heads >= 0) & (registers[:, action.preceding_head_register] == heads + 1)
        if action.resolved_head_register is not None:
            pending_heads = registers[:, action.resolved_head_register]
            is_valid &= (pending_heads == 0) | (pending_heads == tokens + 1)
            pending_heads[:] = 0
        if action.pending_head_register is not None:
            heads = self._head_indices[tokens]
            pending_heads = registers[:, action.pending_head_register]
            is_valid &= (heads > tokens) & ((pending_heads == 0) | (pending_heads == heads + 1))
            pending_heads[:] = heads + 1
        if action.store_register is not None:
            registers[:, action.store_register] = tokens + 1
        for register in action.fingerprint_registers:
            for name in _FINGERPRINT_ATTRIBUTES:
                value_hashes = self._attribute_hashes[name][tokens]
                registers[:, register] = mix_hash(registers[:, register], value_hashes)
        return is_valid

    def _find_accepted_threads(
        self, threads: _MatchThreads, consumed_count: int
    ) -> _AcceptedThreads:
        """Return a row for each pattern that a thread with a captured token has completed."""
        state_ids, first_rows = assign_unique_ids(threads.states)
        distinct_states = threads.states[first_rows].tolist()
        pattern_lists = [self._dfa.accepted_patterns[state] for state in distinct_states]
        list_lengths = np.array([len(pattern_list) for pattern_list in pattern_lists], np.int64)
        pattern_table = np.array(list(chain.from_iterable(pattern_lists)), np.int64)

        pattern_counts = list_lengths[state_ids] * (threads.nodes != _ROOT_NODE)
        table_rows = concatenate_ranges(compute_offsets(list_lengths)[state_ids], pattern_counts)
        pattern_ids = pattern_table[table_rows]
        rows = np.repeat(np.arange(len(pattern_counts)), pattern_counts)

        registers = threads.registers[rows]
        is_accepted = np.ones(len(rows), np.bool_)
        for pattern_id in set(pattern_table.tolist()):
            condition = self._dfa.automaton.accept_conditions[pattern_id]
            for register in condition.cleared_registers:
                is_accepted &= (pattern_ids != pattern_id) | (registers[:, register] == 0)
            for group_register, copy_register in condition.equal_register_pairs:
                copy_hashes = registers[:, copy_register]
                is_consistent = (copy_hashes == 0) | (copy_hashes == registers[:, group_register])
                is_accepted &= (pattern_ids != pattern_id) | is_consistent
        rows = rows[is_accepted]
        return _AcceptedThreads(
            nodes=threads.nodes[rows],
            capture_counts=threads.capture_counts[rows],
            pattern_ids=pattern_ids[is_accepted],
            starts=threads.starts[rows],
            ends=threads.starts[rows] + consumed_count,
        )

    def _format_match_limit_error(self, threads: _MatchThreads) -> str:
        dominant_state = int(np.bincount(threads.states).argmax())
        pattern = self._patterns[self._dfa.find_pattern_id(dominant_state)]
        return (
            f"{pattern.location}: this pattern has more than {MAX_PARTIAL_MATCH_COUNT:,} partial "
            "matches. Bound its repeats, and do not let a repeated word be both captured and "
            "ignored."
        )
