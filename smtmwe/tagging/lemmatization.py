"""Dictionary-based lemmatization with simplemma, which is imported on first use."""

from functools import cache

from smtmwe.text.languages import get_base_language
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_SIMPLEMMA_CODES = {"hr": "hbs", "sr": "hbs", "bs": "hbs", "cnr": "hbs", "no": "nb", "fil": "tl"}
"""The languages that simplemma has under another code."""


def lemmatize_corpus(corpus: TokenizedCorpus, language: str) -> TokenizedCorpus:
    """Return `corpus` with each alphabetic word replaced by its lemma.

    If simplemma lacks `language`, all words are lowercased instead.
    """
    if not get_simplemma_code(language):
        return corpus.map_words(str.lower)
    return corpus.map_words(lambda word: lemmatize_word(word, language) if word.isalpha() else word)


def lemmatize_word(word: str, language: str) -> str:
    """Return the lemma of `word`, or `word` itself if simplemma lacks `language`."""
    from simplemma import lemmatize

    simplemma_code = get_simplemma_code(language)
    return lemmatize(word, simplemma_code) if simplemma_code else word


def is_known_word(word: str, language: str) -> bool:
    """Return whether simplemma has a dictionary for `language` that contains `word`."""
    import simplemma

    simplemma_code = get_simplemma_code(language)
    return bool(simplemma_code) and simplemma.is_known(word, simplemma_code)


@cache
def get_simplemma_code(language: str) -> str:
    """Return simplemma's code for `language`, or the empty string if it has no dictionary."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    base_language = get_base_language(language)
    simplemma_code = _SIMPLEMMA_CODES.get(base_language, base_language)
    return simplemma_code if simplemma_code in SUPPORTED_LANGUAGES else ""
