"""Train the phrase and reordering tables from text files. `stages.py` times this process.

python benchmarks/train_tables.py SOURCE TARGET ALIGNMENT PHRASE-TABLE REORDERING-TABLE

It imports only what the training needs, because start-up is part of the measured time.
"""

import sys
from pathlib import Path

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.moses.formats.phrase_tables import render_phrase_table, render_reordering_table
from smtmwe.smt.phrases.extraction import train_phrase_table
from smtmwe.storage.files import write_blocks
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus


def main() -> None:
    source_path, target_path, alignment_path, table_path, reordering_path = map(Path, sys.argv[1:])
    source = TokenizedCorpus.from_string(source_path.read_text("utf-8"))
    target = TokenizedCorpus.from_string(target_path.read_text("utf-8"))
    alignment = WordAlignment.from_lines(alignment_path.read_text("utf-8").splitlines())
    table = train_phrase_table(Bitext(source, target), alignment)
    write_blocks(table_path, render_phrase_table(table))
    write_blocks(reordering_path, render_reordering_table(table))


if __name__ == "__main__":
    main()
