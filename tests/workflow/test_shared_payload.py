"""Passing values through files on a shared disk."""

import numpy as np
import pytest

from smtmwe import UserError
from smtmwe.workflow.shared_payload import SharedPayload


def test_payload_round_trips_with_aligned_writeable_arrays(tmp_path):
    arrays = [
        np.arange(3, dtype=np.int8),
        np.arange(8.0).reshape(2, 4),
        np.arange(9)[::2],
        np.zeros(0),
    ]
    actual_name, actual_arrays = SharedPayload.write_value(("ā", arrays), tmp_path).read_value()
    assert actual_name == "ā"
    assert [array.tolist() for array in actual_arrays] == [array.tolist() for array in arrays]
    assert all(array.flags.aligned and array.flags.writeable for array in actual_arrays)


def test_replaced_payload_file_is_not_unpickled(tmp_path):
    payload = SharedPayload.write_value("a", tmp_path)
    other_payload = SharedPayload.write_value("b", tmp_path)
    other_payload.path.replace(payload.path)
    with pytest.raises(UserError, match="changed while it was in use"):
        payload.read_value()
