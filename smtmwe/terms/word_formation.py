"""Finding a lemma that is not written as one whole word: separable verbs, compounds and clitics."""

import re
from collections.abc import Iterator
from functools import cache

from smtmwe.mwe.matcher import tokenize_for_matching
from smtmwe.tagging.lemmatization import is_known_word, lemmatize_word
from smtmwe.text.function_words import load_function_words, load_stop_words
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import get_base_language

_SEPARABLE_PARTICLES = {
    "de": "ab an auf aus bei bereit dar durch ein fehl fern fest fort frei her herunter hin hinzu "
    "hoch los mit nach neu sicher statt teil um vor weg weiter wieder zu zurück zusammen",
    "nl": "aan af bij door in mee na neer om op over samen terug toe uit vast voor vrij weer weg",
}
_WORDS_AFTER_PARTICLE = {
    "de": "und oder bzw sowie als wie mit für unter über bei in im auf von vom zu zum zur um",
    "nl": "en of als met voor via bij in op van naar om",
}
"""The words that may follow a separated particle. Before any other, it is a preposition."""
_REFLEXIVE_PRONOUN_PATTERN = re.compile(r"^(?:sich|zich) ")
_CLAUSE_TOKEN_PATTERN = re.compile(r"[^\W\d_]+|[,()]|[.!?;:](?!\S)|[%{<@$\d]")
"""A word, a clause delimiter, or the start of an inline code or a number."""
_SENTENCE_DELIMITERS = frozenset(".!?;:")
_CLAUSE_DELIMITERS = _SENTENCE_DELIMITERS | frozenset(",()")
_MAX_VERB_DISTANCE_TOKENS = 40

_COMPOUNDING_LANGUAGES = frozenset(
    ["af", "da", "de", "et", "fi", "fo", "hu", "is", "lb", "nb", "nl", "nn", "no", "sv"]
)
"""The languages that write a compound noun as one word."""
_LINKING_ELEMENTS = ("", "s", "es", "n", "en", "e", "er")
_MIN_COMPOUND_PART_LENGTH = 3
_MIN_INNER_CONSTITUENT_LENGTH = 5
_MAX_COMPOUND_LENGTH = 80
_MIN_STEM_LENGTH = 4
_PROCLITIC_PATTERNS = {"ar": "[وف]?(?:[بكل]?(?:ال)?|لل)", "he": "[ובכלמשה]{0,3}"}


def strip_reflexive_pronoun(term_target: str) -> str:
    """Return `term_target` without a leading pronoun, which changes with the person and moves."""
    return _REFLEXIVE_PRONOUN_PATTERN.sub("", term_target)


def join_separable_verbs(text: str, language: str) -> str:
    """Return `text` with each verb whose particle is separated replaced by the whole infinitive.

    In German, `Melden Sie sich an` becomes `anmelden Sie sich an`. `language` is a language code.
    """
    base_language = get_base_language(language)
    if base_language not in _SEPARABLE_PARTICLES:
        return text
    particles = _SEPARABLE_PARTICLES[base_language].split()
    valid_successors = _CLAUSE_DELIMITERS.union(_WORDS_AFTER_PARTICLE[base_language].split())
    tokens = list(_CLAUSE_TOKEN_PATTERN.finditer(text))
    words = [token[0] for token in tokens]
    infinitives_by_index = {}
    for particle_index, (word, successor) in enumerate(zip(words, [*words[1:], "."], strict=False)):
        if word not in particles or successor not in valid_successors:
            continue
        for verb_index in _iterate_verb_candidates(words, particle_index):
            infinitive = word + lemmatize_word(words[verb_index].lower(), language).lower()
            if infinitive.endswith("n") and is_known_word(infinitive, language):
                infinitives_by_index[verb_index] = infinitive
                break
    for index, infinitive in sorted(infinitives_by_index.items(), reverse=True):
        text = text[: tokens[index].start()] + infinitive + text[tokens[index].end() :]
    return text


def _iterate_verb_candidates(words: list[str], particle_index: int) -> Iterator[int]:
    """Yield the indices of the words before `particle_index` in its sentence, nearest first.

    A capitalized word is a noun, unless it starts the sentence.
    """
    min_index = max(0, particle_index - _MAX_VERB_DISTANCE_TOKENS)
    for index in reversed(range(min_index, particle_index)):
        if words[index] in _SENTENCE_DELIMITERS:
            return
        is_initial = index == 0 or not words[index - 1].isalpha()
        if words[index].islower() or (is_initial and words[index].isalpha()):
            yield index


def has_inflected_form(text: str, term_target: str, language: str) -> bool:
    """Return whether a word of `text` is a form of the one-word `term_target` in `language`.

    The two have the same lemma, or the word is `term_target` with proclitics, or with suffixes
    that the lemmatizer does not know.
    """
    target = term_target.lower()
    if not target.isalpha():
        return False
    lemma = lemmatize_word(term_target, language).lower()
    proclitic_pattern = _PROCLITIC_PATTERNS.get(get_base_language(language), "")
    for word in re.findall(r"[^\W\d_]+", text):
        if lemmatize_word(word, language).lower() == lemma:
            return True
        prefix, stem, suffix = word.lower().partition(target)
        if len(stem) < _MIN_STEM_LENGTH or not re.fullmatch(proclitic_pattern, prefix):
            continue
        if not (suffix and is_known_word(word, language)):
            return True
    return False


def has_compound_part(text: str, term_target: str, language: str, can_be_head: bool) -> bool:
    """Return whether `term_target` is a whole constituent of a closed compound in `text`.

    The rest of the compound must consist of content words of `language`, so a prefix never counts.
    Unless `can_be_head`, the term must be a modifier, as `Datei` is in `Dateiname`.
    """
    target = term_target.lower()
    if get_base_language(language) not in _COMPOUNDING_LANGUAGES:
        return False
    if len(target) < _MIN_COMPOUND_PART_LENGTH:
        return False
    for word in tokenize_for_matching(text, language):
        modifier, constituent, remainder = word.partition(target)
        if not constituent or len(word) > _MAX_COMPOUND_LENGTH:
            continue
        if modifier and not _is_modifier(modifier, language):
            continue
        if _is_head(remainder, language):
            return True
        if can_be_head and modifier and remainder in _LINKING_ELEMENTS:
            return True
    return False


def is_compound_head(
    source: str, start: int, end: int, translation: str, language_pair: LanguagePair
) -> bool:
    """Return whether the words at `start:end` of `source` have a modifier, as in `log file`.

    The first word of `source` may instead be an imperative, as in `Open file`. It counts as a
    modifier only if `translation` has fewer content words. `language_pair` has their codes.
    """
    source_language, target_language = language_pair
    if re.match(r" (?:of|for) ", source[end:], re.IGNORECASE):
        return True
    function_words = load_function_words(get_base_language(source_language))
    previous_words = tokenize_for_matching(source[:start])
    if not previous_words or not previous_words[-1].isalnum():
        return False
    if previous_words[-1] in function_words:
        return False
    if len(previous_words) > 1:
        return True
    source_words = set(filter(str.isalpha, tokenize_for_matching(source))) - function_words.keys()
    target_words = set(filter(str.isalpha, tokenize_for_matching(translation)))
    return len(target_words - _get_stop_words(target_language)) < len(source_words)


def _is_modifier(text: str, language: str) -> bool:
    """Return whether `text` is a modifier, or a compound that ends with a long one."""
    starts = range(_MIN_COMPOUND_PART_LENGTH, len(text) - _MIN_INNER_CONSTITUENT_LENGTH + 1)
    return any(_is_simple_modifier(text[start:], language) for start in (0, *starts))


def _is_simple_modifier(text: str, language: str) -> bool:
    """Return whether `text` is a content word with a linking element, or the stem of one."""
    if text in _get_stop_words(language):
        return False
    forms = [text.removesuffix(element) for element in _LINKING_ELEMENTS]
    if len(text) >= _MIN_STEM_LENGTH:
        forms += [f"{text}e", f"{text}en"]
    return any(_is_content_word(form, language) for form in forms)


def _is_head(text: str, language: str) -> bool:
    """Return whether `text` is a content word, after any linking element."""
    forms = (text.removeprefix(element) for element in _LINKING_ELEMENTS)
    return any(_is_content_word(form, language) for form in forms)


def _is_content_word(word: str, language: str) -> bool:
    particles = _SEPARABLE_PARTICLES.get(get_base_language(language), "").split()
    return (
        len(word) >= _MIN_COMPOUND_PART_LENGTH
        and word not in particles
        and is_known_word(word, language)
    )


@cache
def _get_stop_words(language: str) -> set[str]:
    return load_stop_words(get_base_language(language))
