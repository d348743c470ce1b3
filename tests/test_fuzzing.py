"""Fuzzing of smtmwe's parsers with mutated files: any failure must be a UserError.

Set SMTMWE_FUZZ_SECONDS to run each test for at least that many seconds.
"""

import os
import random
import time
import warnings
from collections import Counter
from itertools import count

import pytest

import smtmwe
from smtmwe.kernels.source_hash import PATTERNS_DIRECTORY

MIN_MUTANT_COUNT = 200
MUTATION_FRAGMENTS = [
    *"\t\n\r\x00\x0c\u2028 \"'<>/\\=#[]*{}:-.,;_é²|&",
    *["", "|||", "||", "0", "-1", "nan", "inf", "-inf", "1e99", "1e-99", "9" * 20, "<s>", "<unk>"],
    *['id="a"', 'repeat="*"', 'ignore="true"', 'neg="pos"', "back:", "\\end\\", "\\3-grams:"],
]
MOSES_INI = """[input-factors]
0
[mapping]
0 T 0
1 T 1
[decoding-graph-backoff]
0
1
[distortion-limit]
6
[cube-pruning-pop-limit]
20
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
Distortion
PhraseDictionaryMemory name=T0 num-features=4 path=table input-factor=0 output-factor=0
PhraseDictionaryMemory name=T1 num-features=1 path=list table-limit=20
LexicalReordering name=R num-features=6 type=wbe-msd-bidirectional-fe-allff path=reordering
KENLM name=LM0 factor=0 path=arpa order=3
[weight]
UnknownWordPenalty0= 1
WordPenalty0= -1
PhrasePenalty0= 0.2
Distortion0= 0.3
T0= 0.2 0.2 0.2 0.2
T1= 0.2
R= 0.3 0.3 0.3 0.3 0.3 0.3
LM0= 0.5
"""
PATTERNS_XML = """<patterns>
<pat id="p"><w pos="N*" id="a"/><pat repeat="{0,2}" ignore="true"><w/></pat>
<either><pat><w lemma="back:a.lemma"/></pat><pat><w syndep="obj:a"><neg pos="V"/></w></pat></either>
</pat>
<pat anchor_start="true"><w surface="the" neg="surface"/><pat repeat="+"><w pos="NOUN"/></pat></pat>
</patterns>"""
TREEBANK = (
    "1\tbig\tbig\tADJ\tNN\t_\t0\tobj\t_\t_\n"
    "2\tday\tday\tNOUN\tNN\t_\t1\tobj\t_\t_\n"
    "3\tday\tday\tNOUN\tNN\t_\t2\tobj\t_\t_\n"
)
XML_INPUT = 'a <t translation="q||r" prob="0.5||0.1">b</t> c <n translation="s"> a b </n>'


def write_valid_files(directory):
    """Write a Moses model, its input, patterns and a treebank. Return their texts by file name."""
    smtmwe.lm(["x y", "y z x"], directory / "arpa", 3)
    text_by_file_name = {
        "arpa": (directory / "arpa").read_text(),
        "table": "a ||| x ||| 1 1 .5 1 ||| 0-0\nb a ||| y x ||| .1 1 1 1\n",
        "reordering": "a ||| x ||| .1 .2 .3 .4 .5 .6\n",
        "list": "b ||| z ||| 0.5\na ||| x ||| 1\n",
        "ini": MOSES_INI,
        "markup": XML_INPUT,
        "patterns": PATTERNS_XML,
        "treebank.conllu": TREEBANK,
    }
    for file_name, text in text_by_file_name.items():
        (directory / file_name).write_text(text, "utf-8")
    return text_by_file_name


def mutate_text(text, rng):
    """Replace one to three spans of `text` by a mutation fragment or by another span of it."""
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        copy_start = rng.randrange(len(text) + 1)
        fragment = rng.choice(MUTATION_FRAGMENTS)
        copied_span = text[copy_start : copy_start + rng.randrange(40)]
        replacement = rng.choice([fragment, copied_span])
        deleted_length = rng.choice([0, 0, 1, 2, 8, 40])
        text = text[:start] + replacement + text[start + deleted_length :]
    return text


def run_parser(directory, file_name, text, xml_input_mode):
    """Write `text` to `file_name` in `directory`, and call the API function that parses it."""
    (directory / file_name).write_text(text, "utf-8")
    if file_name == "patterns":
        smtmwe.find_candidates(directory / "treebank.conllu", directory / "patterns")
        return
    lines = (text if file_name == "markup" else XML_INPUT).split("\n")
    decoder = smtmwe.MosesDecoder(directory / "ini", xml_input=xml_input_mode, nbest=3)
    assert len(decoder(lines).best()) == len(lines)


@pytest.mark.parametrize(
    "file_names",
    [["arpa"], ["table", "reordering", "list"], ["ini"], ["patterns"], ["markup"]],
    ids=" ".join,
)
def test_mutated_files_raise_only_user_errors(file_names, tmp_path):
    valid_texts = write_valid_files(tmp_path)
    builtin_patterns = [
        path.read_text("utf-8") for path in sorted(PATTERNS_DIRECTORY.glob("*.xml"))
    ]
    # The valid files must parse.
    run_parser(tmp_path, file_names[0], valid_texts[file_names[0]], "exclusive")

    deadline = time.monotonic() + float(os.environ.get("SMTMWE_FUZZ_SECONDS", 0))
    outcome_counts = Counter()
    for seed in count():
        if seed >= MIN_MUTANT_COUNT and time.monotonic() > deadline:
            break
        rng = random.Random(seed)
        file_name = rng.choice(file_names)
        if file_name == "patterns" and seed % 3 == 0:
            valid_text = rng.choice(builtin_patterns)
        else:
            valid_text = valid_texts[file_name]
        mutated_text = mutate_text(valid_text, rng)
        xml_input_mode = rng.choice(["exclusive", "inclusive"])
        try:
            with warnings.catch_warnings(action="error"), smtmwe.jobs(1):
                run_parser(tmp_path, file_name, mutated_text, xml_input_mode)
            outcome_counts["accepted"] += 1
        except smtmwe.UserError:
            outcome_counts["rejected"] += 1
        except Exception as error:
            pytest.fail(f"{error!r} with seed {seed}, on this {file_name}:\n{mutated_text}")
        (tmp_path / file_name).write_text(valid_texts[file_name], "utf-8")
    print(file_names, dict(outcome_counts))
    assert outcome_counts["accepted"] > 0
    assert outcome_counts["rejected"] > 0
