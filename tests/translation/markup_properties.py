"""Random lines of words, inline codes and nested pairs, and what a translation must preserve."""

import random
import re
from itertools import chain

INLINE_CODES = [
    "%s",
    "%2$d",
    "{name}",
    "{{ user }}",
    "/usr/lib/a.so",
    "--force",
    "`a b`",
    "my_name",
    "<img src='a'/>",
    "&appName;",
    "12",
    "3.5",
]
MARKUP_PAIRS = [("<b>", "</b>"), ('<a href="x y">', "</a>"), ("<i>", "</i>"), ("(", ")")]
MAX_NESTING_DEPTH = 3

_CLOSING_BY_OPENING = dict(MARKUP_PAIRS)
_MARKUP_PATTERN = re.compile(
    "|".join(map(re.escape, sorted([*INLINE_CODES, *chain(*MARKUP_PAIRS)], key=len, reverse=True)))
)


def generate_random_line(rng, words, depth=0):
    """Return a line of `words`, codes and pairs, for use at the nesting level `depth`."""

    def generate_item():
        draw = rng.random()
        if draw < 0.2 and depth < MAX_NESTING_DEPTH:
            opening, closing = rng.choice(MARKUP_PAIRS)
            first_word = rng.choice(words)
            return f"{opening}{first_word} {generate_random_line(rng, words, depth + 1)}{closing}"
        item = rng.choice(INLINE_CODES if draw < 0.4 else words)
        return f"{item}." if draw > 0.95 else item

    return " ".join(generate_item() for _ in range(rng.randint(1, 6 - depth)))


def extract_markup_structure(line):
    """Return each code and closing tag of `line` with its enclosing tags, sorted.

    Numbers may leave their tags. A crossed, unclosed or empty pair fails an assertion.
    """
    structure = []
    stack = []
    for match in _MARKUP_PATTERN.finditer(line):
        token = match[0]
        if token in _CLOSING_BY_OPENING:
            stack.append(match)
            continue
        if token in _CLOSING_BY_OPENING.values():
            opening = stack.pop()
            assert _CLOSING_BY_OPENING[opening[0]] == token, line
            assert line[opening.end() : match.start()].strip(), line
        if token != ")":
            enclosing_tags = sorted(opening[0] for opening in stack if opening[0] != "(")
            structure.append((token, [] if token[0].isdigit() else enclosing_tags))
    assert not stack, line
    return sorted(structure)


def assert_markup_is_preserved(translate, words, seed):
    """Assert that `translate` keeps the markup structure of 100 random lines of `words`."""
    rng = random.Random(seed)
    lines = [generate_random_line(rng, words) for _ in range(100)]
    for line, output in zip(lines, translate(lines), strict=True):
        actual = extract_markup_structure(output.replace("3,5", "3.5"))  # Either notation.
        assert actual == extract_markup_structure(line), (line, output)
        assert output.count("(") >= line.count("("), (line, output)
