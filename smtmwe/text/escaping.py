"""Moses' escapes. Tokens are stored escaped, so that no text is read as markup in a model file."""

import re

_ESCAPE_BY_CHARACTER = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
    " ": "&#32;",  # Not in Moses. An inline tag is one token, even if it contains spaces.
}
_ESCAPE_TABLE = str.maketrans(_ESCAPE_BY_CHARACTER)
_CHARACTER_BY_ESCAPE = {escape: character for character, escape in _ESCAPE_BY_CHARACTER.items()}
_ESCAPE_PATTERN = re.compile("|".join(_CHARACTER_BY_ESCAPE))


def escape_token(token: str) -> str:
    """Return `token` with spaces and Moses' special characters replaced by XML entities."""
    return token.translate(_ESCAPE_TABLE)


def unescape_token(token: str) -> str:
    """Return `token` with the replacements of `escape_token` reversed."""
    if "&" not in token:
        return token
    return _ESCAPE_PATTERN.sub(lambda match: _CHARACTER_BY_ESCAPE[match[0]], token)
