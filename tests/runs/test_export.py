"""Preparing the input of an exported model."""

import smtmwe


def test_input_is_masked_as_training_text_is(demo_run, tmp_path):
    input_path = tmp_path / "text.en"
    input_path.write_text("_Delete <b>{name}</b> from /etc/fstab\n\n", "utf-8")
    smtmwe.export(demo_run.folder, tmp_path / "model", "baseline", input_path)
    actual = (tmp_path / "model/input.txt").read_text("utf-8")
    assert actual.lower() == "delete %s from {code}\n\n"
