import pytest

import smtmwe


@pytest.fixture
def fill_with_demo_run(demo_run, tmp_path):
    """Return a function that translates a file's text with the demo run, and returns the bytes."""

    def fill_file(file_name, text):
        input_path = tmp_path / file_name
        output_path = tmp_path / f"new-{file_name}"
        input_path.write_text(text, "utf-8")
        smtmwe.translate_file(smtmwe.load_translator(demo_run.folder), input_path, output_path)
        return output_path.read_bytes()

    return fill_file
