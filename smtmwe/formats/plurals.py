"""gettext's plural forms: the counts that select each form, and the source text for each form."""

import os
import re
from contextlib import suppress
from functools import cache

from smtmwe.formats.messages import Message
from smtmwe.text.format_strings import SYNTAX_BY_FLAG
from smtmwe.text.inline_codes import VARIABLE_KIND, InlineCode, find_inline_codes
from smtmwe.text.languages import format_language_code, get_base_language

TYPICAL_PLURAL_COUNT = 5
"""The count whose form is paired with a plural source that has no number, such as `%d files`."""
_EXAMPLE_COUNTS = (*range(1, 202), 0, 1000, 1_000_000)
"""The counts on which a rule is evaluated, in order of preference as the example of a form."""
_PLURAL_FORMS_PATTERN = re.compile(
    r"nplurals\s*=\s*(?P<form_count>\d+)\s*;\s*plural\s*=(?P<expression>[^;]*)"
)


class PluralRule:
    """The mapping between counts and the plural forms of a catalog."""

    def __init__(self, plural_forms: str, language: str, form_count: int) -> None:
        """Use the `Plural-Forms` header value `plural_forms` if it has `form_count` forms.

        Otherwise, use the default rule of `language`. If that has another number of forms too, the
        first of several forms is for a count of 1, and every other form for a count of 2.
        """
        self._form_count = form_count
        self._counts_by_form = _group_counts_by_form(plural_forms, form_count)
        if not self._counts_by_form:
            default_rule = get_default_plural_rule(language)
            self._counts_by_form = _group_counts_by_form(default_rule, form_count)

    def get_counts_for_form(self, form_index: int) -> list[int]:
        """Return the example counts that select the form `form_index`, a typical one first."""
        if self._counts_by_form:
            return self._counts_by_form[form_index]
        return [1] if form_index == 0 and self._form_count > 1 else [2]

    def get_form_index(self, count: int) -> int:
        """Return the index of the form that `count` selects, or of the last form if none."""
        for form_index in range(self._form_count):
            if count in self.get_counts_for_form(form_index):
                return form_index
        return self._form_count - 1

    def build_message(
        self, singular: str, plural: str, form_index: int, format_flag: str
    ) -> Message:
        """Return the source message for the form `form_index`, with a count that selects it.

        Its text is `singular` or `plural`, the two sources of an entry that has `format_flag`.
        """
        counts = self.get_counts_for_form(form_index) or [2]
        singular_offset = find_count_placeholder_offset(singular, plural, format_flag)
        plural_offset = find_count_placeholder_offset(plural, singular, format_flag)
        # A form for 1 and other counts, such as 21 in Russian, must not lose the placeholder.
        is_count_preserved = singular_offset is not None or plural_offset is None
        is_singular = counts == [1] or (
            counts[0] == 1 and self._form_count > 1 and is_count_preserved
        )
        if is_singular and _is_valid_plural_form(singular, plural, format_flag):
            count_placeholder = None if singular_offset is None else (singular_offset, 1)
            return Message(singular, format_flag, count_placeholder)
        if TYPICAL_PLURAL_COUNT in counts:
            example_count = TYPICAL_PLURAL_COUNT
        else:
            example_count = next((count for count in counts if count != 1), 1)
        count_placeholder = None if plural_offset is None else (plural_offset, example_count)
        return Message(plural, format_flag, count_placeholder)


def get_default_plural_rule(language: str) -> str:
    """Return Babel's `Plural-Forms` value for the code `language`, without a form for millions.

    An unknown language gets the English rule.
    """
    from babel import UnknownLocaleError
    from babel.messages.plurals import get_plural

    for code in (format_language_code(language, "_"), get_base_language(language)):
        with suppress(UnknownLocaleError, ValueError):
            plural_forms = str(get_plural(code).plural_forms)
            if "1000000" in plural_forms and plural_forms.startswith("nplurals=3"):
                singular_counts = _group_counts_by_form(plural_forms, 3)[0]
                expression = "n > 1" if 0 in singular_counts else "n != 1"
                return f"nplurals=2; plural=({expression});"
            return plural_forms
    return "nplurals=2; plural=(n != 1);"


def find_count_placeholder_offset(text: str, other_text: str, format_flag: str) -> int | None:
    """Return the offset of the placeholder in `text` that most likely is the count, or None.

    `text` and `other_text` are the two sources, in either order, of an entry that has
    `format_flag`. If `text` has fewer variables than `other_text`, it is taken to omit the count.
    """
    variables = _find_variables(text, format_flag)
    if not variables or len(variables) < len(_find_variables(other_text, format_flag)):
        return None
    difference_offset = len(os.path.commonprefix([text, other_text]))

    def score_variable(variable: InlineCode) -> tuple[bool, bool, bool, int]:
        placeholder = text[variable.start : variable.end]
        is_only_in_text = placeholder not in other_text
        is_integer = placeholder[-1] in "diu"
        is_before_difference = variable.start <= difference_offset
        distance = abs(difference_offset - variable.start)
        return is_only_in_text, is_integer, is_before_difference, -distance

    return max(variables, key=score_variable).start


def substitute_count(message: Message, target_text: str) -> tuple[str, str] | None:
    """Return the text of `message` and `target_text`, with the example count for its placeholder.

    Return None unless both texts have the count's placeholder exactly once.
    """
    if not message.count_placeholder:
        return None
    offset, count = message.count_placeholder
    placeholder = next(
        message.text[code.start : code.end]
        for code in find_inline_codes(message.text, message.format_flag)
        if code.start == offset
    )
    if message.text.count(placeholder) != 1 or target_text.count(placeholder) != 1:
        return None
    digits = str(count)
    return message.text.replace(placeholder, digits), target_text.replace(placeholder, digits)


def _is_valid_plural_form(text: str, plural: str, format_flag: str) -> bool:
    """Return whether `text` can take the arguments of `plural`. Python's `%` must use them all."""
    syntax = SYNTAX_BY_FLAG.get(format_flag)
    return syntax is None or syntax.find_problem(plural, text, is_strict=False) is None


def _find_variables(text: str, format_flag: str) -> list[InlineCode]:
    return [code for code in find_inline_codes(text, format_flag) if code.kind == VARIABLE_KIND]


@cache
def _group_counts_by_form(plural_forms: str, form_count: int) -> list[list[int]]:
    """Return each form's example counts, or [] if `plural_forms` is no rule for `form_count`."""
    import gettext

    match = _PLURAL_FORMS_PATTERN.search(plural_forms)
    with suppress(ValueError, ZeroDivisionError):
        if match and int(match["form_count"]) == form_count:
            select_form = gettext.c2py(match["expression"].strip())
            return [
                [count for count in _EXAMPLE_COUNTS if select_form(count) == form_index]
                for form_index in range(form_count)
            ]
    return []
