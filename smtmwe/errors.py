"""The exceptions for invalid user input, and argument validators that raise them."""

from collections.abc import Collection
from numbers import Integral


class UserError(Exception):
    """An error that the user can fix. The message names the file, the line and the fix."""


class LanguageMismatchError(UserError):
    """A file is in other languages than the requested source and target languages."""


def validate_choice(name: str, value: object, allowed: Collection[str]) -> str:
    """Return `value` in lower case, if that is one of the `allowed` strings.

    Otherwise raise a UserError about the parameter `name`.
    """
    if not (isinstance(value, str) and value.lower() in allowed):
        raise UserError(f"{name} cannot be {value!r}. Choose from: {', '.join(allowed)}.")
    return value.lower()


def validate_minimum(name: str, value: int, minimum: int = 1) -> int:
    """Return `value`, if it is an integer of at least `minimum`.

    Otherwise raise a UserError about the parameter `name`.
    """
    if not (isinstance(value, Integral) and value >= minimum):
        raise UserError(f"{name} cannot be {value!r}. Give an integer of at least {minimum}.")
    return value
