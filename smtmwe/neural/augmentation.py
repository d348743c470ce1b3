"""Generating and filtering synthetic sentence pairs for a list of idioms (Santamaría et al.)."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtmwe.corpus.sources import RawCorpus
from smtmwe.corpus.splits import DataSplits, compute_deduplication_key
from smtmwe.errors import UserError
from smtmwe.evaluation.reference_mwes import derive_reference_mwes
from smtmwe.mwe.matcher import ExpressionMatch, find_expression_per_line, find_expressions
from smtmwe.neural.chat import ChatModel, ChatRequest, build_translation_request, request_replies
from smtmwe.tagging.tagger import tag_corpus
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import get_language_name
from smtmwe.text.preprocessing.text_processor import (
    TextProcessor,
    TextProcessorPair,
    get_language_pair,
)
from smtmwe.text.tokenized_corpus import Bitext

_MAX_TEMPLATE_SAMPLE_PAIRS = 20_000
"""The size of the corpus sample that is searched for substitution templates."""
_MAX_GENERATED_SENTENCE_TOKENS = 64
"""In the chat model's tokens."""
_SAMPLING_SEED_STRIDE = 10**6
"""Separates the ranges of sampling seeds that different run seeds use."""
_OPENING_QUOTES = tuple('"“„«')


@dataclass(frozen=True)
class IdiomSelection:
    """The idioms that were selected for augmentation."""

    idioms: RawCorpus
    corpus_counts: list[int]
    """Each idiom's frequency in the training sources, including inflected forms."""


@dataclass(frozen=True)
class SyntheticIdiomPairs:
    """Generated sentence pairs, each with its idiom."""

    pairs: RawCorpus
    idioms: RawCorpus
    """For each pair: the idiom and the equivalent that it should contain."""


@dataclass(frozen=True)
class FilteredIdiomPairs:
    """The generated pairs that passed the filters, and the number of the others by reason."""

    retained: SyntheticIdiomPairs
    dropped_counts: dict[str, int]


class _SubstitutionTemplate(NamedTuple):
    """A real sentence pair with an aligned expression that an idiom can replace."""

    source_expression: str
    source_line: str
    source_match: ExpressionMatch
    target_line: str
    target_match: ExpressionMatch


def select_idioms(
    idioms: RawCorpus, corpus: RawCorpus, source_language: str, max_idiom_count: int
) -> IdiomSelection:
    """Return the `max_idiom_count` `idioms` that are most frequent in the sources of `corpus`.

    Inflected forms in `source_language` count. Ties keep the order of `idioms`.
    """
    matches_by_line = find_expressions(corpus.source, idioms.source, source_language)
    counts = Counter(match.expression_index for matches in matches_by_line for match in matches)
    indices = sorted(range(len(idioms)), key=lambda index: -counts[index])[:max_idiom_count]
    return IdiomSelection(idioms.select_pairs(indices), [counts[index] for index in indices])


def generate_pairs_by_prompting(
    idioms: RawCorpus,
    chat_model: ChatModel,
    language_pair: LanguagePair,
    pairs_per_idiom: int,
    seed: int,
) -> SyntheticIdiomPairs:
    """Return `pairs_per_idiom` pairs in `language_pair` for each of `idioms`, from `chat_model`.

    The model samples source sentences with `seed`, then translates those that contain their
    idiom. The others get an empty target.
    """
    pair_idioms = idioms.select_pairs(
        [index for index in range(len(idioms)) for _ in range(pairs_per_idiom)]
    )
    source_name = get_language_name(language_pair.source)
    instruction = f"Reply with the sentence only. Write a sentence in {source_name} with"
    sentence_requests = [
        ChatRequest(
            prompt=f'{instruction} the expression "{idiom}".',
            max_reply_tokens=_MAX_GENERATED_SENTENCE_TOKENS,
            sampling_seed=seed * _SAMPLING_SEED_STRIDE + index,
        )
        for index, idiom in enumerate(pair_idioms.source)
    ]
    sources = request_replies(chat_model, sentence_requests)

    matches_by_line = find_expression_per_line(sources, pair_idioms.source, language_pair.source)
    requests_by_index = {}
    for index, matches in enumerate(matches_by_line):
        if matches:
            term = LanguagePair(pair_idioms.source[index], pair_idioms.target[index])
            requests_by_index[index] = build_translation_request(
                sources[index], language_pair, term
            )
    translations = request_replies(chat_model, list(requests_by_index.values()))
    targets_by_index = dict(zip(requests_by_index, translations, strict=True))
    targets = [targets_by_index.get(index, "") for index in range(len(sources))]
    return SyntheticIdiomPairs(RawCorpus(sources, targets, []), pair_idioms)


def generate_pairs_by_substitution(
    idioms: RawCorpus,
    corpus: RawCorpus,
    text_processors: TextProcessorPair,
    pairs_per_idiom: int,
    seed: int,
) -> SyntheticIdiomPairs:
    """Return up to `pairs_per_idiom` pairs for each of `idioms`, sampled with `seed`.

    An idiom replaces an aligned expression in a pair of `corpus`, which `text_processors`
    tokenize. The expression has the idiom's part-of-speech sequence, if any expression does.
    """
    sample = corpus.sample_pairs(_MAX_TEMPLATE_SAMPLE_PAIRS, seed)
    templates = _find_templates(sample, text_processors)
    if not templates:
        raise UserError("The corpus has no aligned expression that an idiom could replace.")
    expressions = [template.source_expression for template in templates]
    templates_by_pos = defaultdict(list)
    for template, pos_sequence in zip(
        templates, _tag_phrases(expressions, text_processors.source), strict=True
    ):
        templates_by_pos[pos_sequence].append(template)

    rng = np.random.default_rng(seed)
    pairs = RawCorpus([], [], [])
    idiom_indices = []
    for idiom_index, pos_sequence in enumerate(_tag_phrases(idioms.source, text_processors.source)):
        idiom = idioms.source[idiom_index]
        equivalent = idioms.target[idiom_index]
        candidates = templates_by_pos[pos_sequence] or templates
        for candidate_index in rng.permutation(len(candidates))[:pairs_per_idiom]:
            template = candidates[candidate_index]
            pairs.source.append(_replace_match(template.source_line, template.source_match, idiom))
            pairs.target.append(
                _replace_match(template.target_line, template.target_match, equivalent)
            )
            idiom_indices.append(idiom_index)
    return SyntheticIdiomPairs(pairs, idioms.select_pairs(idiom_indices))


def _find_templates(
    corpus: RawCorpus, text_processors: TextProcessorPair
) -> list[_SubstitutionTemplate]:
    """Return a template for each aligned expression that occurs once on each side of its pair."""
    language_pair = get_language_pair(text_processors)
    bitext = Bitext(
        text_processors.source.preprocess_lines(corpus.source),
        text_processors.target.preprocess_lines(corpus.target),
    )
    mwes = derive_reference_mwes(bitext, language_pair).expressions
    pairs = corpus.select_pairs([mwe.sentence_index for mwe in mwes])
    source_matches = find_expression_per_line(
        pairs.source, [mwe.source for mwe in mwes], language_pair.source
    )
    target_matches = find_expression_per_line(
        pairs.target, [mwe.target for mwe in mwes], language_pair.target
    )
    return [
        _SubstitutionTemplate(
            source_expression=mwe.source,
            source_line=pairs.source[index],
            source_match=source_matches[index][0],
            target_line=pairs.target[index],
            target_match=target_matches[index][0],
        )
        for index, mwe in enumerate(mwes)
        if len(source_matches[index]) == len(target_matches[index]) == 1
    ]


def _tag_phrases(phrases: list[str], text_processor: TextProcessor) -> list[str]:
    """Return the space-separated part-of-speech tags of each of `phrases`."""
    tokenizer = text_processor.tokenizer
    corpus = tokenizer.tokenize_lines(phrases).text
    return tag_corpus(corpus, tokenizer.language_code, None, include_lemmas=False).pos.lines()


def _replace_match(line: str, match: ExpressionMatch, replacement: str) -> str:
    """Return `line` with `replacement` in place of `match`, keeping an initial capital letter."""
    if match.start == 0 and line[0].isupper():
        replacement = replacement[0].upper() + replacement[1:]
    return line[: match.start] + replacement + line[match.end :]


def filter_synthetic_pairs(
    candidates: SyntheticIdiomPairs,
    splits: DataSplits,
    language_pair: LanguagePair,
    max_word_count: int,
) -> FilteredIdiomPairs:
    """Return the usable `candidates`, and count each other pair under the first filter it fails.

    Args:
        candidates: The generated pairs.
        splits: A pair must not repeat a training source, or any dev or test sentence.
        language_pair: The languages in which inflected idioms are matched.
        max_word_count: The limit on the length of each side.
    """
    pairs = candidates.pairs
    idioms = candidates.idioms
    source_matches = find_expression_per_line(pairs.source, idioms.source, language_pair.source)
    target_matches = find_expression_per_line(pairs.target, idioms.target, language_pair.target)
    held_out_keys = {
        compute_deduplication_key(line)
        for corpus in (splits.dev, *splits.test_sets)
        for line in corpus.source + corpus.target
    }
    seen_source_keys = set(map(compute_deduplication_key, splits.train.source))
    retained_indices = []
    dropped_counts = Counter[str]()
    for index, (source, target) in enumerate(zip(pairs.source, pairs.target, strict=True)):
        source_key = compute_deduplication_key(source)
        target_key = compute_deduplication_key(target)
        is_source_quoted = _is_quoted(source, source_matches[index])
        is_target_quoted = _is_quoted(target, target_matches[index])
        is_held_out = source_key in held_out_keys or target_key in held_out_keys
        # The keys appear in the report.
        failed_by_reason = {
            "no idiom in the source": not source_matches[index],
            "no equivalent in the target": not target_matches[index],
            "an untranslated source": source_key == target_key,
            "an echo of the prompt": is_target_quoted and not is_source_quoted,
            "too many words": max(len(source.split()), len(target.split())) > max_word_count,
            "a side that is in dev or test": is_held_out,
            "a duplicate": source_key in seen_source_keys,
        }
        reasons = [reason for reason, has_failed in failed_by_reason.items() if has_failed]
        if reasons:
            dropped_counts[reasons[0]] += 1
        else:
            retained_indices.append(index)
            seen_source_keys.add(source_key)
    retained = SyntheticIdiomPairs(
        pairs.select_pairs(retained_indices), idioms.select_pairs(retained_indices)
    )
    return FilteredIdiomPairs(retained, dict(dropped_counts))


def _is_quoted(line: str, matches: list[ExpressionMatch]) -> bool:
    """Return whether an opening quotation mark precedes any of `matches` in `line`."""
    return any(line[: match.start].rstrip().endswith(_OPENING_QUOTES) for match in matches)
