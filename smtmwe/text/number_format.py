"""Parsing and formatting whole arrays of floating-point numbers.

The kernels write up to eight characters at once, packed into one little-endian integer.
"""

import numpy as np

from smtmwe.kernels.arrays import Array, Float64Array, Int64Array, UInt8Array, view_as_int64
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_SIGNIFICANT_DIGITS = 7
_MAX_NUMBER_BYTES = _SIGNIFICANT_DIGITS + 8
"""An upper bound for a formatted number and the space after it."""
_MIN_EXPONENT = -99
_POWERS_OF_TEN = 10.0 ** np.arange(_MIN_EXPONENT, 1 - _MIN_EXPONENT + _SIGNIFICANT_DIGITS)
"""Element `i` is 10 ** (i + _MIN_EXPONENT)."""
_PACKED_DIGITS = (np.indices([10] * 4).reshape(4, -1).T + ord("0")) @ 256 ** np.arange(4)
"""The four packed characters of each number from 0000 to 9999."""
_TRAILING_ZERO_COUNTS = (np.arange(10_000) % 10 ** np.arange(1, 5)[:, None] == 0).sum(axis=0)
"""The number of trailing zeros of each number from 0000 to 9999."""
_PACKED_ZERO = ord("0")
_PACKED_POINT = ord(".")
_PACKED_MINUS = ord("-")
_PACKED_SPACE = ord(" ")
_PACKED_FRACTION_PREFIX = int.from_bytes(b"0.000", "little")
_PACKED_EXPONENT_PREFIX = int.from_bytes(b"e-", "little")


def parse_numbers(corpus: TokenizedCorpus, positions: Array) -> Float64Array:
    """Parse the tokens of `corpus` at the indices `positions`, with NaN for a non-numeric token.

    The result has the shape of `positions`. Each distinct token is parsed once.
    """
    word_ids = corpus.word_ids[positions]
    used_ids = np.flatnonzero(np.bincount(word_ids.ravel(), minlength=len(corpus.vocabulary)))
    values = np.empty(len(corpus.vocabulary))
    values[used_ids] = [_parse_number(corpus.vocabulary[word_id]) for word_id in used_ids.tolist()]
    return values[word_ids]


def _parse_number(token: str) -> float:
    try:
        return float(token)
    except ValueError:
        return np.nan


def format_numbers(values: Array, padding_bytes: int) -> tuple[UInt8Array, Int64Array]:
    """Format the finite `values`, of shape (rows, columns), with a space after each number.

    Return the ASCII bytes, followed by at least `padding_bytes` of uninitialized ones, and the byte
    offsets of the rows, with shape (rows + 1,).
    """
    byte_pool = np.empty((values.size + 2) * _MAX_NUMBER_BYTES + padding_bytes, np.uint8)
    row_offsets = np.zeros(len(values) + 1, np.int64)
    _write_rows(np.ascontiguousarray(values, np.float64), view_as_int64(byte_pool), row_offsets)
    return byte_pool, row_offsets


@compile_inline
def _round_to_decimal(magnitude: float) -> tuple[int, int]:
    """Return the seven significant digits of `magnitude`, and the power of ten of the first."""
    binary_exponent = (np.float64(magnitude).view(np.int64) >> 52) - 1023  # IEEE 754.
    exponent = int(binary_exponent * 315653 >> 20)  # Times log10(2).
    exponent += magnitude >= _POWERS_OF_TEN[exponent + 1 - _MIN_EXPONENT]
    scale = _POWERS_OF_TEN[_SIGNIFICANT_DIGITS - 1 - exponent - _MIN_EXPONENT]
    digits = int(magnitude * scale + 0.5)
    if digits == 10**_SIGNIFICANT_DIGITS:  # Rounding has carried into an eighth digit.
        return digits // 10, exponent + 1
    return digits, exponent


@compile_inline
def _write_number(value: float, output: Int64Array, offset: int) -> int:
    """Write `value` at the byte `offset` as `%.7g` does, and return the offset where it ends.

    An exponent has no plus sign. Magnitudes below 1e-99 become 0, and those above 1e98 are clipped.
    Optional characters are always written, and then kept or overwritten by moving `offset`.
    """
    magnitude = min(abs(value), _POWERS_OF_TEN[-_SIGNIFICANT_DIGITS - 2])
    if magnitude < _POWERS_OF_TEN[0]:
        output[offset] = _PACKED_ZERO
        return offset + 1
    output[offset] = _PACKED_MINUS
    offset += value < 0
    digits, exponent = _round_to_decimal(magnitude)
    high_digits = digits // 10_000
    low_digits = digits % 10_000
    characters = _PACKED_DIGITS[high_digits] >> 8 | _PACKED_DIGITS[low_digits] << 24
    digit_count = int(
        _SIGNIFICANT_DIGITS
        - _TRAILING_ZERO_COUNTS[low_digits]
        - (low_digits == 0) * _TRAILING_ZERO_COUNTS[high_digits]
    )
    if -4 <= exponent < 0:
        output[offset] = _PACKED_FRACTION_PREFIX
        output[offset + 1 - exponent] = characters
        return offset + 1 - exponent + digit_count
    is_fixed_point = 0 <= exponent < _SIGNIFICANT_DIGITS
    integer_length = 1 + exponent * is_fixed_point
    output[offset] = characters
    output[offset + integer_length] = (characters >> 8 * integer_length) << 8 | _PACKED_POINT
    offset += digit_count + 1 if digit_count > integer_length else integer_length
    if is_fixed_point:
        return offset
    output[offset] = _PACKED_EXPONENT_PREFIX
    offset += 1 + (exponent < 0)
    output[offset] = _PACKED_DIGITS[abs(exponent)] >> 16  # The last two digits.
    return offset + 2


@kernel
def _write_rows(values: Float64Array, output: Int64Array, row_offsets: Int64Array) -> None:
    offset = 0
    for row in range(len(values)):
        for value in values[row]:
            offset = _write_number(value, output, offset) + 1
            output[offset - 1] = _PACKED_SPACE
        row_offsets[row + 1] = offset
