"""The hash values that stored tables depend on."""

from smtmwe.kernels.hashing import HASH_SEED, hash_strings, mix_hash


def test_hash_values_in_stored_tables_never_change():
    assert mix_hash(HASH_SEED, hash_strings(["word"])).tolist() == [3745359427694932986]
