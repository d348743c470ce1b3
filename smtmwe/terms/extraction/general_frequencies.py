"""The frequencies of words in general text, from `wordfreq` if it is installed."""

import importlib.util
import logging
from collections.abc import Sequence

import numpy as np

from smtmwe.kernels.arrays import Float64Array
from smtmwe.text.languages import get_base_language

_MIN_ZIPF_FREQUENCY = 1.5
"""The Zipf frequency (log10 of occurrences per billion words) of a word absent in general text."""
_WORDFREQ_CODE_BY_LANGUAGE = {"bs": "sh", "hr": "sh", "sr": "sh", "no": "nb", "tl": "fil"}


def has_general_frequencies(language: str) -> bool:
    """Return whether `wordfreq` is installed and has word frequencies for `language`."""
    if not importlib.util.find_spec("wordfreq"):
        return False
    import wordfreq

    return _get_wordfreq_code(language) in wordfreq.available_languages()


def look_up_zipf_frequencies(words: Sequence[str], language: str) -> Float64Array:
    """Return each word's Zipf frequency in general text. Without data, longer words are rarer."""
    if has_general_frequencies(language):
        frequencies = _query_wordfreq(words, _get_wordfreq_code(language))
    else:
        frequencies = [6 - 0.3 * len(word) for word in words]
    return np.array(frequencies).clip(_MIN_ZIPF_FREQUENCY)


def _get_wordfreq_code(language: str) -> str:
    base_language = get_base_language(language)
    return _WORDFREQ_CODE_BY_LANGUAGE.get(base_language, base_language)


def _query_wordfreq(words: Sequence[str], wordfreq_code: str) -> list[float]:
    import wordfreq

    logging.getLogger("jieba").disabled = True  # It reports each step of loading its dictionary.
    try:
        return [wordfreq.zipf_frequency(word, wordfreq_code) for word in words]
    except ImportError:
        # Chinese, Japanese and Korean need a segmenter. Without it, words are looked up whole.
        frequency_by_word = wordfreq.get_frequency_dict(wordfreq_code)
        return [
            wordfreq.freq_to_zipf(frequency_by_word[word]) if word in frequency_by_word else 0.0
            for word in words
        ]
