"""Parsing the inline codes and the paired markup of a message.

A *pair* is an opening and a closing token: tags, Markdown emphasis or a link, quotation marks, or
brackets. The pairs of one message never cross.
"""

import re
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple, cast

from smtmwe.text.inline_codes import (
    PRINTF_FORMATS,
    TAG_KIND,
    VARIABLE_KIND,
    VERBATIM_KIND,
    InlineCode,
    find_inline_codes,
)
from smtmwe.text.preprocessing.word_segmentation import is_unspaced_script
from smtmwe.text.tags import PairEnd, is_block_tag, parse_pair_end
from smtmwe.translation.masking.opaque_tags import OpaqueTagRole, infer_opaque_tag_roles

QUOTE_KIND = "quote"
BRACKET_KIND = "bracket"
"""The two kinds of markup token that are not kinds of inline code."""

_SIGILS = ("$", "#", "%", "@")
_TAG_BLANK = "\0"
_CODE_BLANK = "X"
"""What replaces each character of a tag, and of any other inline code, in the blanked text."""

_PAIR_END_BY_OPAQUE_ROLE = {
    OpaqueTagRole.OPENING: PairEnd(name="", is_closing=False),
    OpaqueTagRole.CLOSING: PairEnd(name="", is_closing=True),
}
_ESCAPED_MARKUP_PATTERN = re.compile(
    r"(?P<tag>&lt;/?[A-Za-z][\w:.-]{0,80}"
    r"(?:\s[^<>=&]{1,80}=(?:(?!&[lg]t;)[^<>]){1,500})?\s?/?(?:&gt;|>))"
    r"|&amp;#?\w{1,31};"
)
"""A tag or a character reference that is itself written with references, as `&lt;b&gt;` is."""
_MARKDOWN_EMPHASIS_PATTERN = re.compile(
    r"(?<![A-Za-z0-9*~])(?P<stars>\*{1,3}|~~)(?=[^\s*,.)])[^\n]{1,500}?"
    r"(?<=[^\s*(])((?P=stars))(?![A-Za-z0-9*])"
    r"|(?<!\w)(?P<underscores>_|__(?=[^\W_]+ ))(?=[^\W_])[^_\n]{1,500}"
    r"(?<=\S)((?P=underscores))(?!\w)"
)
_MARKDOWN_LINK_PATTERN = re.compile(
    r"(!\[|\[(?!\]))[^\[\]\n]{0,500}(\]\((?:[^()\n]|\([^()\n]{0,200}\)){1,2000}\))"
    # A reference link. It must have several words, since `[option][file]` is a usage line.
    r"|(?<![\w\]])(\[)(?=\w{1,80} \w)[^\[\]\n]{1,500}(\]\[[a-z0-9][\w.-]{0,80}\])"
)
"""In both Markdown patterns, the two groups that match are the opening and the closing token."""

_CLOSING_CHARACTERS = {
    "(": ")",
    "[": "]",
    "（": "）",
    "【": "】",
    '"': '"',
    "“": "”“",
    "„": '“”"',
    "”": "”",
    "«": "»",
    "»": "«»",
    "‹": "›",
    "「": "」",
    "『": "』",
    "'": "'",
    "‘": "’",
    "‚": "‘’",
    "`": "'",
}
"""For each opening bracket or quotation mark: the characters that can close it."""
_BRACKET_CHARACTERS = "()[]（）【】"
_AMBIGUOUS_OPENING_CHARACTERS = "\"'`”»"
"""These also close a quotation, or are apostrophes or inch signs."""
_DELIMITER_PATTERN = re.compile(
    f"[{re.escape(''.join([*_CLOSING_CHARACTERS, *_CLOSING_CHARACTERS.values()]))}]"
)
_WORD_BRACKETS_PATTERN = re.compile(r"(?<=[\d)])\(\w{1,4}\)|\((?:[a-z]|[ivx]+)\)|\(\)")
"""Brackets that are part of a word or a reference, as in `file(s)` and `Article 3(1)`."""
_HANGUL_JAMO_START = "\u1100"
"""An apostrophe before a letter below this code point is inside a word."""

_CODE_SEPARATOR_PATTERN = re.compile(r"[-/:._x×]?| [-–/x×] ")
"""Text between two inline codes that makes one unit of them, as in `%dx%d`."""
_VARIABLE_SUFFIX_PATTERN = re.compile(r"(?:[a-z]{1,3}|[A-Z]{1,3}|[KMGT]iB)(?![^\W_])")
_VARIABLE_PREFIX_PATTERN = re.compile(r"(?<!\w)(?:0x|[#@v.])\Z")
_VARIABLE_PREFIX_WINDOW_CHARACTERS = 3

_MARKUP_CHARACTER_PATTERN = re.compile(
    r"[^\w\s,.:;?!%&$#@/\\-]|[_%&$#@/\\\x00-\x1b]|:\S|\.[a-z]|-(?<!\w-)|![A-Za-z]"
)
"""Text that does not match has no inline codes and no pairs."""
_ORDINARY_PUNCTUATION_PATTERN = re.compile(
    r"^\(|\)?[,.;:?!]?$|[–—…°€\xad]|(?<=\w)['’](?=[^\W_]|[,.;:?!)]*$)"  # Brackets and apostrophes.
    r"|^(?:[a-z]\.)+[a-z](?=\.,?$)|^-(?=,?$)|(?<!\D)%(?=\W*$)|(?<=\d)/(?=\w)"
)
_STRFTIME_ONLY_DIRECTIVE_PATTERN = re.compile(r"%[-_0^]?[EO]?[HIMYBbykRTZ](?![A-Za-z])")
_DATE_DIRECTIVE_PATTERN = re.compile(r"%\W?[A-Za-rt-z]")

_MAX_TAG_SEARCH_DEPTH = 99
_MAX_DELIMITER_SEARCH_DEPTH = 19
"""How many unclosed tokens a closing tag, or a closing bracket or quote, is compared with."""

_get_start = attrgetter("start")


@dataclass(eq=False)
class MarkupToken:
    """The characters `start:end` of a message: an inline code, or one end of a pair."""

    start: int
    end: int
    kind: str
    partner: MarkupToken | None = None
    """The other end of its pair."""
    is_block_tag: bool = False
    """Whether it starts or ends a paragraph or a line."""

    @property
    def is_opening(self) -> bool:
        """Whether it is the first token of a pair."""
        return self.partner is not None and self.start < self.partner.start


class ParsedMarkup(NamedTuple):
    """The markup of one message."""

    tokens: list[MarkupToken]
    """In text order."""
    blanked_text: str
    """The text with each character of its inline codes overwritten, so offsets are the same."""


class _UnclosedTag(NamedTuple):
    name: str
    token: MarkupToken


def parse_markup(text: str, format_flag: str = "") -> ParsedMarkup:
    """Return the inline codes and pairs of `text`, whose gettext format is `format_flag`."""
    tokens = [
        MarkupToken(code.start, code.end, code.kind)
        for code in find_markup_codes(text, format_flag)
    ]
    if is_date_pattern(text, format_flag):
        # Date directives stay unmasked: they are tokens that phrase tables cannot drop.
        tokens = [
            token
            for token in tokens
            if not _DATE_DIRECTIVE_PATTERN.fullmatch(text, token.start, token.end)
        ]
    _pair_tags(text, [token for token in tokens if token.kind == TAG_KIND])
    if "*" in text or "_" in text or "](" in text or "][" in text or "~~" in text:
        tokens = _add_markdown_tokens(text, tokens)
    if tokens:
        tokens = _merge_adjacent_codes(text, tokens)
    blanked_text = _build_blanked_text(text, tokens)
    if _DELIMITER_PATTERN.search(blanked_text):
        tokens = sorted([*tokens, *_pair_delimiters(blanked_text, tokens)], key=_get_start)
    return ParsedMarkup(tokens, blanked_text)


def find_markup_codes(text: str, format_flag: str = "") -> list[InlineCode]:
    """Return the inline codes of `text`, with one code for each escaped tag such as `&lt;b&gt;`."""
    codes = find_inline_codes(text, format_flag)
    if "&lt;" not in text and "&amp;" not in text:
        return codes
    code_starts = {code.start for code in codes}
    escaped_codes = [
        InlineCode(*match.span(), TAG_KIND if match["tag"] else VERBATIM_KIND)
        for match in _ESCAPED_MARKUP_PATTERN.finditer(text)
        if match.start() in code_starts
    ]
    disjoint_codes: list[InlineCode] = []
    for code in sorted([*codes, *escaped_codes], key=lambda code: (code.start, -code.end)):
        if not disjoint_codes or disjoint_codes[-1].end <= code.start:
            disjoint_codes.append(code)
    return disjoint_codes


def find_codes_outside_emphasis(text: str, format_flag: str = "") -> list[InlineCode]:
    """Return the inline codes of `text`, except words that emphasis makes look like identifiers.

    In `__two words__`, neither `__two` nor `words__` is a code.
    """
    codes = find_inline_codes(text, format_flag)
    if "_" not in text:
        return codes
    emphasis_edges = {
        token.start if token.is_opening else token.end
        for token in parse_markup(text, format_flag).tokens
        if token.partner and text[token.start] == "_"
    }
    return [
        code
        for code in codes
        if not (text[code.start] == "_" and code.start in emphasis_edges)
        and not (text[code.end - 1] == "_" and code.end in emphasis_edges)
    ]


def has_markup_characters(text: str) -> bool:
    """Return False if `text` cannot have inline codes or pairs. It is faster than parsing."""
    return bool(_MARKUP_CHARACTER_PATTERN.search(text))


def is_markup_free_word(word: str) -> bool:
    """Return whether the space-delimited `word` cannot be part of a code, a tag or a quotation."""
    return word.isalpha() or not has_markup_characters(_ORDINARY_PUNCTUATION_PATTERN.sub("", word))


def is_date_pattern(text: str, format_flag: str) -> bool:
    """Return whether `text` has strftime directives, whose order depends on the language.

    A text whose `format_flag` is a printf format has none.
    """
    return (
        format_flag not in PRINTF_FORMATS
        and "%" in text
        and bool(_STRFTIME_ONLY_DIRECTIVE_PATTERN.search(text))
    )


def _link_partners(opening: MarkupToken, closing: MarkupToken) -> None:
    opening.partner = closing
    closing.partner = opening


def _pair_tags(text: str, tags: list[MarkupToken]) -> None:
    """Set the partners of `tags`. A tag that is never closed, or that crosses another, has none.

    An opaque tag that probably stands for a variable gets that kind.
    """
    roles_by_offset = infer_opaque_tag_roles(text) if "[X" in text else {}
    stack: list[_UnclosedTag] = []
    for tag in tags:
        tag_text = text[tag.start : tag.end]
        role = roles_by_offset.get(tag.start)
        tag.is_block_tag = role is OpaqueTagRole.BREAK or is_block_tag(tag_text)
        if role is OpaqueTagRole.VARIABLE:
            tag.kind = VARIABLE_KIND
        pair_end = _PAIR_END_BY_OPAQUE_ROLE.get(role) if role else parse_pair_end(tag_text)
        if pair_end is None:
            continue
        if not pair_end.is_closing:
            stack.append(_UnclosedTag(pair_end.name, tag))
            continue
        for depth, unclosed_tag in enumerate(reversed(stack[-_MAX_TAG_SEARCH_DEPTH:]), 1):
            if unclosed_tag.name == pair_end.name:
                _link_partners(unclosed_tag.token, tag)
                del stack[-depth:]
                break


def _add_markdown_tokens(text: str, tokens: list[MarkupToken]) -> list[MarkupToken]:
    """Add emphasis and links as tags, where they cross no other pair and split no inline code."""
    # Each pattern is applied twice, to find an image within a link, and emphasis within emphasis.
    for pattern in [_MARKDOWN_LINK_PATTERN] * 2 + [_MARKDOWN_EMPHASIS_PATTERN] * 2:
        opaque_tokens = [
            token for token in tokens if token.partner or not _can_contain_markdown(text, token)
        ]
        for match in pattern.finditer(_build_blanked_text(text, opaque_tokens)):
            opening, closing = (
                MarkupToken(*match.span(group_number), TAG_KIND)
                for group_number, group in enumerate(match.groups(), 1)
                if group
            )
            inner_tokens = [
                token
                for token in tokens
                if opening.end <= token.start and token.end <= closing.start
            ]
            if any(token.partner and token.partner not in inner_tokens for token in inner_tokens):
                continue
            outer_tokens = [
                token
                for token in tokens
                if token.end <= match.start() or match.end() <= token.start
            ]
            _link_partners(opening, closing)
            tokens = sorted([*outer_tokens, *inner_tokens, opening, closing], key=_get_start)
    return tokens


def _can_contain_markdown(text: str, token: MarkupToken) -> bool:
    """Whether the code may be emphasis, as `_File_` may, or a URL that holds a link's end."""
    code = text[token.start : token.end]
    return token.kind == VERBATIM_KIND and bool(re.fullmatch(r"_*[^\W_]+_*", code) or "://" in code)


def _merge_adjacent_codes(text: str, tokens: list[MarkupToken]) -> list[MarkupToken]:
    """Make one token of code that must stay together: `%dx%d`, `%dms`, `0x%x` or `<b></b>`."""
    merged_tokens: list[MarkupToken] = []
    for token, next_token in zip(tokens, [*tokens[1:], None], strict=True):
        previous_token = merged_tokens[-1] if merged_tokens else None
        separator = text[previous_token.end if previous_token else 0 : token.start]
        if previous_token and (kind := _get_merged_kind(previous_token, separator, token)):
            merged_tokens.pop()
            token = MarkupToken(previous_token.start, token.end, kind)
        elif token.kind == VARIABLE_KIND:
            window = separator[-_VARIABLE_PREFIX_WINDOW_CHARACTERS:]
            if prefix := _VARIABLE_PREFIX_PATTERN.search(window):
                token.start -= len(prefix[0])
        elif separator.endswith(_SIGILS) and text.startswith("&#", token.start):
            token.start -= 1  # The reference hides the rest of a syntax, as in `$&#123;`.
        if token.kind == VARIABLE_KIND:
            suffix_limit = next_token.start if next_token else len(text)
            if suffix := _VARIABLE_SUFFIX_PATTERN.match(text, token.end, suffix_limit):
                token.end = suffix.end()
        merged_tokens.append(token)
    return merged_tokens


def _get_merged_kind(left: MarkupToken, separator: str, right: MarkupToken) -> str | None:
    """Return the kind of the token that replaces `left` and `right`, or None if they stay apart."""
    if right.partner is left and not separator.strip():
        return VERBATIM_KIND
    kinds = {left.kind, right.kind}
    if kinds <= {VARIABLE_KIND, VERBATIM_KIND} and _CODE_SEPARATOR_PATTERN.fullmatch(separator):
        return VARIABLE_KIND if VARIABLE_KIND in kinds else VERBATIM_KIND
    return None


def _build_blanked_text(text: str, tokens: list[MarkupToken]) -> str:
    pieces = []
    offset = 0
    for token in tokens:
        blank = _TAG_BLANK if token.kind == TAG_KIND else _CODE_BLANK
        pieces += [text[offset : token.start], blank * (token.end - token.start)]
        offset = token.end
    return "".join(pieces) + text[offset:]


def _pair_delimiters(blanked_text: str, code_tokens: list[MarkupToken]) -> list[MarkupToken]:
    """Return the brackets and quotation marks that enclose text and cross no pair of tags."""
    text = _WORD_BRACKETS_PATTERN.sub(lambda match: _CODE_BLANK * len(match[0]), blanked_text)
    delimiters = [
        MarkupToken(*match.span(), kind="") for match in _DELIMITER_PATTERN.finditer(text)
    ]
    paired_tags = [token for token in code_tokens if token.partner]
    stack: list[MarkupToken] = []
    for token in sorted([*delimiters, *paired_tags], key=_get_start):
        if token.kind == TAG_KIND:
            if token.is_opening:
                stack.append(token)
            else:
                del stack[stack.index(cast(MarkupToken, token.partner)) :]
        elif depth := _find_opening_depth(text, token.start, stack):
            opening = stack[-depth]
            if text[opening.end : token.start].strip(f" {_TAG_BLANK}"):
                _link_partners(opening, token)
            del stack[-depth:]
        elif _can_open_pair(text, token.start):
            stack.append(token)
    paired_delimiters = [token for token in delimiters if token.partner]
    for token in paired_delimiters:
        token.kind = BRACKET_KIND if text[token.start] in _BRACKET_CHARACTERS else QUOTE_KIND
    return paired_delimiters


def _can_open_pair(text: str, offset: int) -> bool:
    character = text[offset]
    if character not in _AMBIGUOUS_OPENING_CHARACTERS:
        return character in _CLOSING_CHARACTERS
    previous_character = text[offset - 1 : offset]
    next_character = text[offset + 1 : offset + 2]
    is_inside_word = previous_character.isalnum() and not (
        character == '"' and is_unspaced_script(previous_character)
    )
    return bool(next_character.strip()) and not is_inside_word


def _find_opening_depth(text: str, offset: int, stack: list[MarkupToken]) -> int:
    """Return the depth in `stack`, from 1, of the token that `text[offset]` closes, or 0."""
    character = text[offset]
    if character in "'’":
        next_character = text[offset + 1 : offset + 2]
        is_apostrophe = next_character.isalnum() and next_character < _HANGUL_JAMO_START
        if is_apostrophe or text[offset - 1].isspace():
            return 0
    for depth, token in enumerate(reversed(stack[-_MAX_DELIMITER_SEARCH_DEPTH:]), 1):
        if token.kind == TAG_KIND:
            break
        if character in _CLOSING_CHARACTERS[text[token.start]]:
            return depth
    return 0
