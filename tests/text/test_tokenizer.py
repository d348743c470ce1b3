"""Tokenization: agreement with Moses, inline codes, and scripts that Moses does not support."""

import shutil
import unicodedata

import pytest
from sacremoses import MosesTokenizer

from smtmwe.text.inline_codes import find_inline_codes
from smtmwe.text.preprocessing.tokenizer import Tokenizer


@pytest.mark.parametrize(("language", "side_index"), [("en", 0), ("es", 1)])
def test_chunk_tokenization_matches_sacremoses_on_full_lines(demo_pairs, language, side_index):
    demo_lines = [pair[side_index] for pair in demo_pairs]
    lines = [
        line for line in demo_lines if not (find_inline_codes(line) or "'" in line or "()" in line)
    ]
    lines.append("Mr. Smith, No. 5, etc. and so on. Next, e.g. 3,000.5 or No. five.")
    reference_tokenizer = MosesTokenizer(language)
    actual = Tokenizer(language).tokenize_lines(lines).text.to_token_lists()
    expected = [reference_tokenizer.tokenize(line) for line in lines]
    assert actual == expected


def test_inline_codes_are_single_tokens():
    line = "Put %s, {0} and <b class='x y'> at http://a.b/c."
    escaped_tag = "&lt;b&#32;class=&apos;x&#32;y&apos;&gt;"
    actual = Tokenizer("en").tokenize_lines([line]).text.to_token_lists()
    expected = [["Put", "%s", ",", "{0}", "and", escaped_tag, "at", "http://a.b/c", "."]]
    assert actual == expected


@pytest.mark.skipif(not shutil.which("perl"), reason="needs Perl")
def test_perl_backend_splits_hyphens():
    tokenizer = Tokenizer("en", backend="mosestokenizer")
    actual = tokenizer.tokenize_lines(["A well-known (test), isn't it?"]).text.lines()
    assert actual == ["A well - known ( test ) , isn &apos;t it ?"]


@pytest.mark.parametrize(("language", "line"), [("fr", "l'eau d'ici"), ("en", "don't use John's")])
def test_curly_apostrophe_is_tokenized_like_straight_apostrophe(language, line):
    tokenizer = Tokenizer.from_language(language)
    straight_tokens, curly_tokens = tokenizer.tokenize_lines(
        [line, line.replace("'", "’")]
    ).text.lines()
    assert curly_tokens.replace("’", "&apos;") == straight_tokens


@pytest.mark.parametrize(
    ("language", "word"),
    [
        ("yo", "ọ̀rọ̀"),
        ("fa", "می\u200cشود"),
        ("ar", "أدِر"),
        ("hi", "फ़ाइल"),
        ("am", "ፋይል"),
        ("ko", "PDF를"),
    ],
)
def test_words_are_not_split_at_combining_marks_or_joiners(language, word):
    actual = Tokenizer.from_language(language).tokenize_lines([f"({word})."]).text.to_token_lists()
    assert actual == [["(", word, ")", "."]]


@pytest.mark.parametrize("segmenter", ["icu", "characters"])
@pytest.mark.parametrize(
    "text",
    ["ไม่สามารถเปิดไฟล์ได้", "ບໍ່ສາມາດເປີດ", "មិនអាចបើកឯកសារ", "ဖိုင်ကိုဖွင့်ပါ", "ファイルを開く", "无法打开文件"],
)
def test_unspaced_scripts_are_segmented_without_splitting_combining_marks(segmenter, text):
    tokenization = Tokenizer("und", segmenter=segmenter).tokenize_lines([f"%s{text}"])
    (tokens,) = tokenization.text.to_token_lists()
    assert tokens[0] == "%s"
    assert "".join(tokens[1:]) == text
    assert tokenization.no_space_before[1:].all()
    assert len(tokens) > 2
    assert not any(unicodedata.combining(token[0]) for token in tokens)
