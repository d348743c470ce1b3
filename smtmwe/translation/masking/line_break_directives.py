"""Directives that print a line break, such as Lisp's `~%`. Segmentation reads them as newlines."""

import re

from smtmwe.text.format_strings import find_directive_spans

_LISP_LINE_BREAK_PATTERN = re.compile(r"~\d*[%&]")
_LINE_BREAK_PATTERN_BY_FLAG = {
    "java-printf": re.compile("%n"),
    "lisp": _LISP_LINE_BREAK_PATTERN,
    "scheme": _LISP_LINE_BREAK_PATTERN,
}


def extract_line_breaks(text: str, format_flag: str) -> tuple[str, tuple[str, ...]]:
    """Return `text` with a newline for each line-break directive of `format_flag`.

    Also return how each newline of the result was written, or () if `text` is unchanged.
    """
    pattern = _LINE_BREAK_PATTERN_BY_FLAG.get(format_flag)
    if pattern is None:
        return text, ()
    pieces = []
    line_breaks: list[str] = []
    offset = 0
    for start, end, _ in find_directive_spans(text, format_flag):
        if pattern.fullmatch(text, start, end):
            pieces.append(text[offset:start])
            line_breaks += ["\n"] * pieces[-1].count("\n") + [text[start:end]]
            offset = end
    return "\n".join([*pieces, text[offset:]]), tuple(line_breaks)


def restore_line_breaks(translation: str, line_breaks: tuple[str, ...]) -> str:
    """Return `translation` with its first newlines replaced by `line_breaks`, in order."""
    remaining_breaks = iter(line_breaks)
    return re.sub("\n", lambda _: next(remaining_breaks, "\n"), translation)
