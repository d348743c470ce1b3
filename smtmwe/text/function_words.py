"""Lists of function words and stop words."""

from functools import cache

from smtmwe.kernels.source_hash import PATTERNS_DIRECTORY

_STOPWORDS_ISO_ALIASES = {"nb": "no", "nn": "no"}


@cache
def load_function_words(language: str) -> dict[str, str]:
    """Return the word class of each bundled function word of the base code `language`."""
    class_by_word = {}
    for line in (PATTERNS_DIRECTORY / "function-words.txt").read_text("utf-8").splitlines():
        if line.startswith(f"{language} "):
            _, word_class, *words = line.split()
            class_by_word.update(dict.fromkeys(words, word_class))
    return class_by_word


def load_stop_words(language: str) -> set[str]:
    """Return the Stopwords ISO list for the base code `language`, or an empty set if none."""
    import stopwordsiso

    return set(stopwordsiso.stopwords(_STOPWORDS_ISO_ALIASES.get(language, language)))
