"""Looking up word frequencies in general text."""

import pytest
import wordfreq

import smtmwe
from smtmwe.terms.extraction.general_frequencies import (
    has_general_frequencies,
    look_up_zipf_frequencies,
)


@pytest.mark.parametrize(
    ("language", "frequent_word"),
    [("hr", "vrijeme"), ("sr", "време"), ("no", "kanskje"), ("tl", "talaga"), ("zh-CN", "时间")],
)
def test_language_has_frequencies_under_its_usual_code(language, frequent_word):
    assert has_general_frequencies(language)
    frequent, unknown = look_up_zipf_frequencies([frequent_word, "qzxqzx"], language)
    assert frequent > 5
    assert unknown == 1.5


def test_words_are_looked_up_whole_if_the_segmenter_is_missing(monkeypatch):
    def raise_import_error(*_):
        raise ModuleNotFoundError("No module named 'jieba'")

    monkeypatch.setattr(wordfreq, "zipf_frequency", raise_import_error)
    frequent, unknown = look_up_zipf_frequencies(["时间", "qzxqzx"], "zh")
    assert frequent > 5
    assert unknown == 1.5


def test_chinese_terms_are_extracted(tmp_path):
    path = tmp_path / "text.zh"
    path.write_text("打开数据库连接。\n关闭数据库连接。\n数据库连接失败。\n" * 5, "utf-8")
    assert len(smtmwe.extract_terms(path, source="zh", top=3)) > 0
