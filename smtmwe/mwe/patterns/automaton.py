"""Compiling patterns into one position automaton (Glushkov's construction).

A *position* is one word of one pattern, after repeats are expanded. A set of positions is a bit
mask in a Python integer. What a finite automaton cannot remember, such as the word that a back
reference names, is kept in registers, which the actions of transitions read and write.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from smtmwe.errors import UserError
from smtmwe.mwe.patterns.syntax import (
    AttributeConstraint,
    BackReference,
    PatternGroup,
    PatternNode,
    PatternWord,
    iterate_pattern_nodes,
)

MAX_POSITION_COUNT = 20_000

# The markers around each sentence. An anchor is an ignored position that matches one of them.
START_ANCHOR = "start"
END_ANCHOR = "end"


class TransitionAction(NamedTuple):
    """What happens when a word is consumed. The integers index registers, which are 0 until set."""

    is_captured: bool
    """Whether the word becomes part of the match, as opposed to being ignored."""
    register_constraints: tuple[tuple[AttributeConstraint, int], ...] = ()
    """Each compares the word with the word that a register holds."""
    store_register: int | None = None
    """Receives the word."""
    preceding_head_register: int | None = None
    """Must hold the word's head."""
    pending_head_register: int | None = None
    """Receives the word's head, which a later word of the pattern must be."""
    resolved_head_register: int | None = None
    """If it holds a pending head, that must be this word. It is then cleared."""
    fingerprint_registers: tuple[int, ...] = ()
    """Each accumulates a hash of the words of a group, or of a `<backpat>`."""


class AutomatonPosition(NamedTuple):
    """One word of a pattern, as a state of the automaton."""

    constraints: tuple[AttributeConstraint, ...]
    """Those that need no register."""
    action: TransitionAction
    anchor: str | None = None
    """`START_ANCHOR` or `END_ANCHOR`, if the position matches that marker and no word."""


class AcceptCondition(NamedTuple):
    """What must hold at the end of a match of one pattern."""

    last_positions: int
    """The set of positions at which a match can end."""
    cleared_registers: tuple[int, ...]
    """These must be 0: no head is still pending."""
    equal_register_pairs: tuple[tuple[int, int], ...]
    """The second register of each pair, if set, must equal the first."""


class _AutomatonFragment(NamedTuple):
    """The compiled form of a subpattern."""

    first_positions: int
    last_positions: int
    is_nullable: bool
    """Whether it matches the empty sequence."""


_EMPTY_SEQUENCE = _AutomatonFragment(first_positions=0, last_positions=0, is_nullable=True)


@dataclass(frozen=True)
class _CompilationContext:
    """What a node inherits from the groups that enclose it."""

    is_captured: bool = True
    is_at_pattern_start: bool = True
    anchor_flags: frozenset[str] = frozenset()
    """The anchors that an enclosing group already has."""
    is_repeated: bool = False
    is_back_reference: bool = False
    """Whether the node is being compiled again, for a `<backpat>`."""
    fingerprint_registers: tuple[int, ...] = ()


def iterate_set_bits(bit_mask: int) -> Iterator[int]:
    """Yield the index of each set bit of `bit_mask`, lowest first."""
    while bit_mask:
        lowest_bit = bit_mask & -bit_mask
        yield lowest_bit.bit_length() - 1
        bit_mask ^= lowest_bit


class PatternAutomaton:
    """A nondeterministic automaton for several patterns, whose states are their positions."""

    def __init__(self, patterns: Sequence[PatternGroup]) -> None:
        """Compile `patterns`. Raise `UserError` for an invalid reference or too many positions."""
        self.positions: list[AutomatonPosition] = []
        self.follow_positions: list[int] = []
        """For each position, the set of positions that can follow it."""
        self.first_positions = 0
        self.accept_conditions: list[AcceptCondition] = []
        """One for each pattern."""
        self.register_count = 0
        for pattern in patterns:
            compiler = _PatternCompiler(self, pattern)
            fragment = compiler.compile_node(pattern, _CompilationContext())
            self.first_positions |= fragment.first_positions
            self.accept_conditions.append(compiler.build_accept_condition(fragment))
            self.register_count = max(self.register_count, len(compiler.registers))


class _PatternCompiler:
    """Adds the positions of one pattern to an automaton.

    Each pattern numbers its registers from 0, so that patterns can share their actions.
    """

    def __init__(self, automaton: PatternAutomaton, pattern: PatternGroup) -> None:
        nodes = list(iterate_pattern_nodes(pattern))
        self.registers: dict[tuple[str, object], int] = {}
        """Register indices, by their purpose and the element that they serve."""
        self._automaton = automaton
        self._equal_register_pairs: list[tuple[int, int]] = []
        self._compiled_groups_by_id: dict[str, PatternGroup] = {}
        self._document_order = {id(node): index for index, node in enumerate(nodes)}
        self._words_by_id = {
            node.element_id: node
            for node in nodes
            if isinstance(node, PatternWord) and node.element_id
        }
        self._referenced_group_ids = {
            node.element_id for node in nodes if isinstance(node, BackReference)
        }
        self._stored_word_ids: set[str] = set()
        """The words that a later word refers to."""
        self._pending_head_ids: set[str] = set()
        """The words that an earlier word names as its head."""

        defined_ids = set()
        for node in nodes:
            if node.element_id and not isinstance(node, BackReference):
                if node.element_id in defined_ids:
                    raise UserError(
                        f'{node.location}: the id "{node.element_id}" is already used in this '
                        "pattern. Choose another."
                    )
                defined_ids.add(node.element_id)
            if isinstance(node, PatternWord):
                self._resolve_references(node)

    def compile_node(self, node: PatternNode, context: _CompilationContext) -> _AutomatonFragment:
        """Add the positions of `node` to the automaton, and return its fragment."""
        if isinstance(node, PatternWord):
            return self._compile_word(node, context)
        if isinstance(node, BackReference):
            return self._compile_back_reference(node, context)
        return self._compile_group(node, context)

    def build_accept_condition(self, fragment: _AutomatonFragment) -> AcceptCondition:
        """Return the accept condition, given the `fragment` of the entire pattern."""
        head_registers = (
            register for (purpose, _), register in self.registers.items() if purpose == "head"
        )
        return AcceptCondition(
            last_positions=fragment.last_positions,
            cleared_registers=tuple(head_registers),
            equal_register_pairs=tuple(self._equal_register_pairs),
        )

    def _resolve_references(self, word: PatternWord) -> None:
        """Validate the IDs that `word` refers to, and record which of them need a register."""
        for constraint in word.constraints:
            if not constraint.referenced_id:
                continue
            if not self._is_defined_before(constraint.referenced_id, word):
                raise UserError(
                    f"{word.location}: no earlier <w> of this pattern has "
                    f'id="{constraint.referenced_id}".'
                )
            self._stored_word_ids.add(constraint.referenced_id)
        if not word.head_id:
            return
        if word.head_id not in self._words_by_id or word.head_id == word.element_id:
            raise UserError(
                f'{word.location}: no other <w> of this pattern has id="{word.head_id}".'
            )
        if self._is_defined_before(word.head_id, word):
            self._stored_word_ids.add(word.head_id)
        else:
            self._pending_head_ids.add(word.head_id)

    def _is_defined_before(self, word_id: str, word: PatternWord) -> bool:
        if word_id not in self._words_by_id:
            return False
        return self._document_order[id(self._words_by_id[word_id])] < self._document_order[id(word)]

    def _get_register(self, purpose: str, key: object) -> int:
        """Return the register for `purpose` and `key`, allocating it on first use."""
        return self.registers.setdefault((purpose, key), len(self.registers))

    def _compile_word(self, word: PatternWord, context: _CompilationContext) -> _AutomatonFragment:
        action = TransitionAction(
            context.is_captured, fingerprint_registers=context.fingerprint_registers
        )
        constraints = [
            constraint for constraint in word.constraints if not constraint.referenced_id
        ]
        if context.is_back_reference:
            constraints = [
                constraint
                for constraint in constraints
                if constraint.attribute not in ("syn", "relation")
            ]
        else:
            action = self._add_register_operations(action, word)
        return self._add_position(word.location, AutomatonPosition(tuple(constraints), action))

    def _add_register_operations(
        self, action: TransitionAction, word: PatternWord
    ) -> TransitionAction:
        """Return `action` with the operations for the references from and to `word`."""
        register_constraints = []
        for constraint in word.constraints:
            if constraint.referenced_id:
                register = self._get_register("word", constraint.referenced_id)
                register_constraints.append((constraint._replace(referenced_id=None), register))
        action = action._replace(register_constraints=tuple(register_constraints))
        if word.element_id in self._stored_word_ids:
            action = action._replace(store_register=self._get_register("word", word.element_id))
        if word.element_id in self._pending_head_ids:
            register = self._get_register("head", word.element_id)
            action = action._replace(resolved_head_register=register)
        if not word.head_id:
            return action
        if self._is_defined_before(word.head_id, word):
            return action._replace(preceding_head_register=self._get_register("word", word.head_id))
        return action._replace(pending_head_register=self._get_register("head", word.head_id))

    def _compile_back_reference(
        self, reference: BackReference, context: _CompilationContext
    ) -> _AutomatonFragment:
        """Equal words match the same group, so compile a copy and require equal fingerprints."""
        if reference.element_id not in self._compiled_groups_by_id:
            raise UserError(
                f"{reference.location}: no earlier <pat> of this pattern has "
                f'id="{reference.element_id}".'
            )
        if context.is_repeated:
            raise UserError(
                f"{reference.location}: <backpat> cannot be repeated. Write out each repetition."
            )
        copy_register = self._get_register("copy", len(self._equal_register_pairs))
        group_register = self._get_register("group", reference.element_id)
        self._equal_register_pairs.append((group_register, copy_register))
        copy_context = replace(
            context,
            is_back_reference=True,
            fingerprint_registers=(*context.fingerprint_registers, copy_register),
        )
        return self._compile_group(self._compiled_groups_by_id[reference.element_id], copy_context)

    def _compile_group(
        self, group: PatternGroup, context: _CompilationContext
    ) -> _AutomatonFragment:
        flags = frozenset() if context.is_back_reference else group.flags - context.anchor_flags
        if "anchor_start" in flags and not context.is_at_pattern_start:
            raise UserError(f"{group.location}: anchor_start works only at the start of a pattern.")
        _, max_count = group.repeat_range
        child_context = replace(
            context,
            is_captured=context.is_captured and "ignore" not in flags,
            anchor_flags=context.anchor_flags | (flags - {"ignore"}),
            is_repeated=context.is_repeated or max_count is None or max_count > 1,
        )
        if group.element_id in self._referenced_group_ids and not context.is_back_reference:
            if context.is_repeated:
                raise UserError(
                    f"{group.location}: a <backpat> cannot name a group inside a repeat."
                )
            register = self._get_register("group", group.element_id)
            child_context = replace(
                child_context, fingerprint_registers=(*context.fingerprint_registers, register)
            )

        fragment = self._compile_repetitions(group, child_context)
        if "anchor_start" in flags:
            anchor = self._add_anchor(group.location, START_ANCHOR)
            fragment = self._concatenate_fragments(anchor, fragment)
        if "anchor_end" in flags:
            anchor = self._add_anchor(group.location, END_ANCHOR)
            fragment = self._concatenate_fragments(fragment, anchor)
        if group.element_id:
            self._compiled_groups_by_id[group.element_id] = group
        return fragment

    def _compile_repetitions(
        self, group: PatternGroup, context: _CompilationContext
    ) -> _AutomatonFragment:
        """Compile a copy of the children for each repetition. If unbounded, the last one loops."""
        min_count, max_count = group.repeat_range
        copy_count = max(min_count, 1) if max_count is None else max_count
        copies = [self._compile_children(group, context) for _ in range(copy_count)]
        if max_count is None:
            self._add_transitions(copies[-1].last_positions, copies[-1].first_positions)
        fragment = _EMPTY_SEQUENCE
        for index in reversed(range(copy_count)):
            fragment = self._concatenate_fragments(copies[index], fragment)
            if index >= min_count:
                fragment = fragment._replace(is_nullable=True)
        return fragment

    def _compile_children(
        self, group: PatternGroup, context: _CompilationContext
    ) -> _AutomatonFragment:
        fragment = _EMPTY_SEQUENCE._replace(is_nullable=not group.is_alternation)
        for index, child in enumerate(group.children):
            is_at_start = context.is_at_pattern_start and (group.is_alternation or index == 0)
            child_fragment = self.compile_node(
                child, replace(context, is_at_pattern_start=is_at_start)
            )
            if group.is_alternation:
                fragment = _AutomatonFragment(
                    first_positions=fragment.first_positions | child_fragment.first_positions,
                    last_positions=fragment.last_positions | child_fragment.last_positions,
                    is_nullable=fragment.is_nullable or child_fragment.is_nullable,
                )
            else:
                fragment = self._concatenate_fragments(fragment, child_fragment)
        return fragment

    def _concatenate_fragments(
        self, left: _AutomatonFragment, right: _AutomatonFragment
    ) -> _AutomatonFragment:
        self._add_transitions(left.last_positions, right.first_positions)
        first_positions = left.first_positions
        if left.is_nullable:
            first_positions |= right.first_positions
        last_positions = right.last_positions
        if right.is_nullable:
            last_positions |= left.last_positions
        is_nullable = left.is_nullable and right.is_nullable
        return _AutomatonFragment(first_positions, last_positions, is_nullable)

    def _add_anchor(self, location: str, anchor: str) -> _AutomatonFragment:
        action = TransitionAction(is_captured=False)
        return self._add_position(location, AutomatonPosition((), action, anchor))

    def _add_position(self, location: str, position: AutomatonPosition) -> _AutomatonFragment:
        if len(self._automaton.positions) == MAX_POSITION_COUNT:
            raise UserError(
                f"{location}: with their repeats expanded, the patterns exceed the limit of "
                f"{MAX_POSITION_COUNT:,} words. Use * or + in place of large counts."
            )
        bit_mask = 1 << len(self._automaton.positions)
        self._automaton.positions.append(position)
        self._automaton.follow_positions.append(0)
        return _AutomatonFragment(bit_mask, bit_mask, is_nullable=False)

    def _add_transitions(self, from_positions: int, to_positions: int) -> None:
        if to_positions:
            for position in iterate_set_bits(from_positions):
                self._automaton.follow_positions[position] |= to_positions
