"""Loading pattern files, including the sets that are distributed with the package."""

from pathlib import Path

from smtmwe.errors import UserError
from smtmwe.kernels.source_hash import PATTERNS_DIRECTORY
from smtmwe.storage.files import AnyPath, InputFile
from smtmwe.tagging.word_classes import WORD_CLASS_NAMES
from smtmwe.text.languages import get_base_language

_UPOS_TAGS = (
    "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X SPACE _"
)
_UPOS_SETS_BY_LANGUAGE = {"en": "en", "es": "es", "gl": "gl"}
_XPOS_SETS_BY_LANGUAGE = {"en": "en-penn", "lv": "lv"}


def load_pattern_file(name_or_path: AnyPath) -> InputFile:
    """Return the file at `name_or_path` or, if there is none, the built-in set of that name."""
    builtin_paths = {path.stem: path for path in PATTERNS_DIRECTORY.glob("*.xml")}
    if str(name_or_path) in builtin_paths and not Path(name_or_path).is_file():
        return InputFile.from_path(builtin_paths[str(name_or_path)])
    if not Path(name_or_path).exists():
        names = ", ".join(sorted(builtin_paths))
        raise UserError(f"{name_or_path} does not exist. Give a pattern file, or one of: {names}.")
    return InputFile.from_path(name_or_path)


def load_default_pattern_file(tags: list[str], language: str) -> InputFile:
    """Return the built-in set for a corpus in `language` whose distinct tags are `tags`."""
    base_language = get_base_language(language)
    if tags == WORD_CLASS_NAMES:
        return load_pattern_file("untagged")
    if set(tags) <= set(_UPOS_TAGS.split()):
        return load_pattern_file(_UPOS_SETS_BY_LANGUAGE.get(base_language, "upos"))
    if base_language in _XPOS_SETS_BY_LANGUAGE:
        return load_pattern_file(_XPOS_SETS_BY_LANGUAGE[base_language])
    raise UserError(
        f"The corpus's tags are not UPOS, and the language {language} has no built-in patterns "
        "for other tags. Give a pattern file."
    )
