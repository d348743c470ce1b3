"""Agreement within a term: which word is its head, and how modifiers follow the head's form."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import MISSING, BoolArray, pack_id_pairs
from smtmwe.terms.inflection.paradigms import (
    IDENTITY_RULE,
    MIN_INFLECTED_WORD_LENGTH,
    apply_suffix_rule,
    derive_suffix_rule,
)
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import get_base_language
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

_HEAD_FIRST_LANGUAGES = (
    "ar ast br ca cy es fa fr ga gd gl he id it km lo ms mt oc pt ro sq sw th vi yo"
)
_HEAD_LAST_LANGUAGES = "af da de en et fi hi hu is ja ko lb lt lv nb nl nn no sv tr zh"
_MIN_EXAMPLES_PER_RULE_KEY = 6
_MAX_BIGRAM_COUNT = 100_000
"""Only this many of the most frequent bigrams are training examples."""
_MIN_INVERTED_BIGRAM_FRACTION = 0.3
"""This fraction of inverted bigrams indicates the opposite head position. It is below one half,
because many bigrams are not a modifier and its head."""

type _Bigram = tuple[str, str]


class _AgreementExample(NamedTuple):
    """A modifier and its head, in the forms before and after an inflection."""

    old_modifier: str
    new_modifier: str
    old_head: str
    new_head: str


@dataclass(frozen=True)
class AgreementModel:
    """Suffix rules for modifiers, learned from bigrams that the corpus has in several forms."""

    is_head_last: bool
    modifier_rules: dict[str, str] = field(metadata={"stored_as": "rules"})
    """The modifier's suffix rule, by the keys of `_list_rule_keys`."""

    @classmethod
    def from_corpus(
        cls,
        corpus: TokenizedCorpus,
        base_forms: Sequence[str],
        function_words: Collection[str],
        is_head_last: bool,
        to_base_form: bool = False,
    ) -> AgreementModel:
        """Return a model with the most frequent modifier rule for each change of a head.

        Args:
            corpus: Lower-case text.
            base_forms: The base form of each word in `corpus.vocabulary`, or "" to skip the word.
            function_words: Words that are neither heads nor modifiers.
            is_head_last: Whether a head follows its modifiers.
            to_base_form: Learn the rules from inflected forms to base forms, not the reverse.
        """
        rule_counts: dict[str, Counter[str]] = defaultdict(Counter)
        bigram_groups = _group_bigrams_by_base_forms(corpus, base_forms, function_words)
        for example in _iterate_examples(bigram_groups, is_head_last, to_base_form):
            if rule := derive_suffix_rule(example.old_modifier, example.new_modifier):
                for key in _list_rule_keys(
                    example.old_modifier, example.old_head, example.new_head
                ):
                    rule_counts[key][rule] += 1
        modifier_rules = {
            key: max(counts, key=counts.__getitem__)
            for key, counts in rule_counts.items()
            if counts.total() >= _MIN_EXAMPLES_PER_RULE_KEY
        }
        return cls(is_head_last, modifier_rules)

    def find_head_index(self, words: Sequence[str], function_words: Collection[str]) -> int | None:
        """Return the index of the head of `words`, or None if it cannot inflect, like an acronym.

        In a head-last term such as `point of sale`, the head precedes the first of the
        `function_words` that is inside the term.
        """
        head_index = 0
        if self.is_head_last:
            last_index = len(words) - 1
            phrase_ends = (
                index - 1 for index in range(1, last_index) if words[index] in function_words
            )
            head_index = next(phrase_ends, last_index)
        head = words[head_index]
        if head.isalpha() and head[1:].islower() and len(head) >= MIN_INFLECTED_WORD_LENGTH:
            return head_index
        return None

    def inflect_modifiers(
        self, words: Sequence[str], head_index: int, new_head: str, function_words: Collection[str]
    ) -> list[str]:
        """Return `words` with `new_head` at `head_index`, and with modifiers that agree with it.

        The modifiers are the words next to the head, up to the first of the `function_words` or
        the first non-alphabetic token.
        """
        old_head = words[head_index]
        inflected_words = list(words)
        if new_head == old_head:
            return inflected_words
        inflected_words[head_index] = new_head
        if self.is_head_last:
            modifier_indices = range(head_index - 1, -1, -1)
        else:
            modifier_indices = range(head_index + 1, len(words))
        for index in modifier_indices:
            modifier = words[index]
            if modifier in function_words or not modifier.isalpha():
                break
            if modifier[1:].islower():
                rules = map(self.modifier_rules.get, _list_rule_keys(modifier, old_head, new_head))
                rule = next(filter(None, rules), IDENTITY_RULE)
                inflected_words[index] = apply_suffix_rule(rule, modifier)
        return inflected_words


def _list_rule_keys(modifier: str, old_head: str, new_head: str) -> list[str]:
    """Return the keys for the rule of `modifier`, most specific first. Stored models use them.

    A key has a suffix of the modifier, the head's last letter, and the head's rule.
    """
    head_rule = derive_suffix_rule(old_head, new_head)
    return [f"{modifier[-length:]} {old_head[-1]} {head_rule}" for length in (3, 2, 1)]


def _group_bigrams_by_base_forms(
    corpus: TokenizedCorpus, base_forms: Sequence[str], function_words: Collection[str]
) -> dict[_Bigram, list[_Bigram]]:
    """Map base form pairs with several content-word bigrams to those, most frequent first."""
    has_base_form = np.array(list(map(bool, base_forms)))
    is_function_word = corpus.compute_vocabulary_mask(function_words.__contains__)
    is_usable = (has_base_form & ~is_function_word)[corpus.word_ids]
    has_next_token = ~corpus.compute_sentence_end_mask()
    starts = np.flatnonzero(is_usable[:-1] & is_usable[1:] & has_next_token[:-1])
    bigram_keys = pack_id_pairs(corpus.word_ids[starts], corpus.word_ids[starts + 1])
    unique_keys, counts = np.unique(bigram_keys, return_counts=True)
    frequent_keys = unique_keys[np.argsort(-counts, kind="stable")][:_MAX_BIGRAM_COUNT]
    bigram_groups = defaultdict(list)
    for key in frequent_keys.tolist():
        left_id, right_id = divmod(key, 2**32)
        bigram = corpus.vocabulary[left_id], corpus.vocabulary[right_id]
        bigram_groups[base_forms[left_id], base_forms[right_id]].append(bigram)
    return {bases: bigrams for bases, bigrams in bigram_groups.items() if len(bigrams) > 1}


def _iterate_examples(
    bigram_groups: dict[_Bigram, list[_Bigram]], is_head_last: bool, to_base_form: bool
) -> Iterator[_AgreementExample]:
    """Pair each inflected head and its most frequent modifier with those of the base form."""
    for (left_base, right_base), bigrams in bigram_groups.items():
        if is_head_last:
            base_head = right_base
            modifier_head_pairs = bigrams
        else:
            base_head = left_base
            modifier_head_pairs = [(modifier, head) for head, modifier in bigrams]
        # Reversed, so that the most frequent modifier of a head is assigned last.
        modifiers_by_head = {head: modifier for modifier, head in reversed(modifier_head_pairs)}
        base_modifier = modifiers_by_head.pop(base_head, "")
        for head, modifier in modifiers_by_head.items():
            if to_base_form:
                yield _AgreementExample(modifier, base_modifier, head, base_head)
            else:
                yield _AgreementExample(base_modifier, modifier, base_head, head)


def is_head_last_language(language: str) -> bool:
    """Return whether terms in the source `language` end in their head. The default is True."""
    return get_base_language(language) not in _HEAD_FIRST_LANGUAGES.split()


def is_target_head_last(
    bitext: Bitext,
    alignment: WordAlignment,
    source_content_mask: BoolArray,
    language_pair: LanguagePair,
) -> bool:
    """Return whether terms in the target language of `language_pair` end in their head.

    Unless the language is known to be head-last, it has the source's head position if adjacent
    source content words keep their order under the `alignment` of `bitext`, and the opposite
    position otherwise. `source_content_mask` has the shape (source tokens,).
    """
    if get_base_language(language_pair.target) in _HEAD_LAST_LANGUAGES.split():
        return True
    source_positions, target_positions = alignment.to_corpus_positions(bitext)
    aligned_positions = np.full(len(source_content_mask), MISSING)
    aligned_positions[source_positions] = target_positions
    is_aligned_content = source_content_mask & (aligned_positions != MISSING)
    has_next_token = ~bitext.source.compute_sentence_end_mask()
    starts_bigram = is_aligned_content[:-1] & is_aligned_content[1:] & has_next_token[:-1]
    target_jumps = np.diff(aligned_positions)[starts_bigram]
    inverted_count = np.count_nonzero(target_jumps < 0)
    jump_count = np.count_nonzero(target_jumps)
    keeps_order = inverted_count < _MIN_INVERTED_BIGRAM_FRACTION * jump_count + 1
    return is_head_last_language(language_pair.source) == keeps_order
