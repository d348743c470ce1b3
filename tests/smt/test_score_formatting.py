"""The number format of the scores in phrase tables and ARPA files."""

import numpy as np
import pytest

from smtmwe.text.column_writer import create_number_column, render_columns

EDGE_CASES = [0, 1, -1, 0.5, 0.1, 1e-4, 9.9999999e-5, 0.99999999, 100, 1234567, 1e7, -99]


@pytest.mark.parametrize("seed", range(3))
def test_number_column_equals_printf_format(seed):
    rng = np.random.default_rng(seed)
    random_values = rng.normal(size=3000) * 10.0 ** rng.integers(-45, 38, 3000)
    values = np.append(random_values, EDGE_CASES)
    column = create_number_column(len(values), lambda rows: values[rows, None])

    actual = b"".join(render_columns([column], "")).decode().split()

    expected = [f"{value:.7g}".replace("+", "") for value in values]
    assert actual == expected
