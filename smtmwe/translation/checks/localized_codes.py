"""The changes of inline code that a translator may intend, and that an engine cannot make."""

import re

from smtmwe.translation.checks.base import CheckContext
from smtmwe.translation.quantities.parsing import blank_inline_codes, find_quantities
from smtmwe.translation.quantities.units import get_dimensions

_ADDRESS_MARK_PATTERN = re.compile(r"\A[a-z][a-z0-9+]{1,9}://|\Awww\.|(?<=\w)@|\.example\.")
"""The part of a URL, an email address or an example host that its localized form has too."""
_VARIABLE_SIGN_PATTERN = re.compile(r"[%${]")
"""An address with one of these may have a variable, which must stay."""
_LINK_ADDRESS_PATTERN = re.compile(r"""(?:(?<=href=")|(?<=\]\())https?://[^\s"()%${}]{1,2000}""")
_DISPLAY_PATH_PATTERN = re.compile(r"(?=.*/[A-Z][A-Za-z])~?/[A-Za-z/-]+")
"""A path with a capitalized name and no extension, such as `~/Pictures` or `/Sum/Average`."""
_CONTEXT_PREFIX_PATTERN = re.compile(r"[a-z]{2,40}\|[A-Z][^|]*")
"""GLib removes the context `size|` from `size|Down`, and a translation must not have it."""
_MENU_PATH_PATTERN = re.compile(r"\b[A-Z][a-z]{1,40} ?\| ?[A-Z][a-z]")
_MENU_ARROW_PATTERN = re.compile(r"[→▸►]|[\s-](?:>|&gt;)\s")
_WEEKDAY_PATTERN = re.compile(r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b")
_WEEKDAY_DIRECTIVES = ("%a", "%A")


def is_localized_code(code: str, context: CheckContext) -> bool:
    """Return whether the translation of `context`, which lacks `code`, has a local form of it."""
    if _VARIABLE_SIGN_PATTERN.search(code):
        return False
    if mark := _ADDRESS_MARK_PATTERN.search(code):
        # The address must be replaced by another of its type, and not just dropped.
        mark_text = mark[0].replace("https:", ":").replace("http:", ":")
        return context.target.count(mark_text) >= context.source.count(mark_text)
    if _DISPLAY_PATH_PATTERN.fullmatch(code):
        separator = "~/" if code.startswith("~") else "/"
        is_option = separator == "/" and context.source.count("/") == 1  # As in `/Quiet`.
        return not is_option and context.target.count(separator) == context.source.count(separator)
    if code == "|" and _MENU_PATH_PATTERN.search(context.source):
        return bool(_MENU_ARROW_PATTERN.search(context.target))
    return code.isidentifier() and f", {code}: %" in context.source  # The label of a value.


def has_context_prefix(source: str) -> bool:
    """Return whether the only `|` of `source` ends a context that users never see."""
    return bool(_CONTEXT_PREFIX_PATTERN.fullmatch(source))


def are_localized_links(lost_tags: list[str], added_tags: list[str]) -> bool:
    """Return whether `added_tags` differ from `lost_tags` only in the web addresses of links."""
    lost_links = sorted(_LINK_ADDRESS_PATTERN.sub("…", tag) for tag in lost_tags)
    added_links = sorted(_LINK_ADDRESS_PATTERN.sub("…", tag) for tag in added_tags)
    return lost_links == added_links


def is_localized_price(placeholder: str, context: CheckContext) -> bool:
    """Return whether `placeholder` is the price in `$5 US`, and the translation has that amount."""
    if context.format_flag or not (placeholder[0] == "$" and placeholder[1:].isdigit()):
        return False
    if not re.search(rf"{re.escape(placeholder)} US\b", context.source):
        return False
    if re.search(rf"(?<![\d.,]){placeholder[1:]}\s?US-?\$", context.target):
        return True
    quantities = find_quantities(blank_inline_codes(context.target), context.language_pair.target)
    return any(
        quantity.numeral == placeholder[1:] and "currency" in get_dimensions(quantity.unit_ids)
        for quantity in quantities
    )


def is_localized_weekday(placeholder: str, context: CheckContext) -> bool:
    """Return whether the added `placeholder` is strftime's form of a weekday in the source."""
    return (
        placeholder in _WEEKDAY_DIRECTIVES
        and not context.format_flag
        and bool(_WEEKDAY_PATTERN.search(context.source))
    )
