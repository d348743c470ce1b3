"""A command rejects a stored model of another type than it needs."""

from smtmwe.storage import archive
from smtmwe.tagging.perceptron import AveragedPerceptronTagger


def test_identify_rejects_the_archive_of_a_tagger(invoke_cli, tmp_path):
    stored_keys = archive.get_field_names_by_stored_key(AveragedPerceptronTagger)
    archive.save_value(dict.fromkeys(stored_keys), tmp_path / "tagger")
    (tmp_path / "text.en").write_text("Give it up.\n")
    command = ("identify", "predict", tmp_path / "text.en", "--model", tmp_path / "tagger")
    assert "tagger holds another kind of model" in invoke_cli(*command, status=2)
