"""Encoders of English-Spanish pairs for every corpus format, in the variants of different tools.

Each `encode_*` function returns the bytes of a file. `pairs` holds (source, target) strings.
"""

import bz2
import csv
import gzip
import io
import json
import lzma
from compression import zstd
from xml.sax.saxutils import escape

import openpyxl
import polib


def encode_tmx(pairs, encoding="utf-8"):
    """Encode `pairs` as TMX in `encoding`, with inline codes, regions and a third language."""
    units = "".join(
        '<tu><tuv xml:lang="EN_us">'
        f'<seg><bpt i="1">{{b}}</bpt><hi>{escape(source)}</hi></seg></tuv>\n'
        '<tuv xml:lang="de"><seg>x</seg></tuv>'
        f'<tuv xml:lang="es-ES"><seg>{escape(target)}</seg></tuv></tu>'
        for source, target in pairs
    )
    declaration = f'<?xml version="1.0" encoding="{encoding}"?>'
    return f"{declaration}<tmx><body>{units}</body></tmx>".encode(encoding)


def encode_xliff(pairs, unit_tag, root_attributes):
    """Encode `pairs` as final `unit_tag` elements, under a root that has `root_attributes`."""
    units = "".join(
        f"<{unit_tag}><source>{escape(source)}</source>"
        f"<target state='final'>{escape(target)}</target></{unit_tag}>"
        for source, target in pairs
    )
    return f"<xliff xmlns='urn:x' {root_attributes}>{units}</xliff>".encode()


def build_po_catalog(pairs):
    """Return a polib catalog of `pairs`, followed by a fuzzy entry that readers must skip."""
    catalog = polib.POFile()
    catalog.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    catalog.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in pairs)
    catalog.append(polib.POEntry(msgid="Unsure", msgstr="Dudoso", flags=["fuzzy"]))
    return catalog


def encode_po(pairs):
    """Encode `pairs` as PO without line wrapping, after a header and a fuzzy entry."""
    entries = "".join(
        f'msgid "{polib.escape(source)}"\nmsgstr "{polib.escape(target)}"\n\n'
        for source, target in pairs
    )
    return f"{build_po_catalog([])}\n{entries}".encode()


def encode_csv(rows, delimiter, quoting=csv.QUOTE_MINIMAL):
    """Encode `rows` with `delimiter` and `quoting`, and with a byte order mark, as Excel does."""
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter, quoting=quoting).writerows(rows)
    return output.getvalue().encode("utf-8-sig")


def encode_titled_csv(pairs):
    """Encode `pairs` below a title and a header, with an id column and the target first."""
    rows = [(1, target, source) for source, target in pairs]
    return encode_csv([["My memory"], [], ["id", "ES", "en"], *rows], ";")


def encode_xlsx(pairs):
    """Encode `pairs` as the second sheet of a workbook, after a cover sheet."""
    workbook = openpyxl.Workbook()
    workbook.active.append(["A cover sheet"])
    sheet = workbook.create_sheet()
    for pair in pairs:
        sheet.append(pair)
    for row in sheet:
        for cell in row[:2]:
            cell.data_type = "s"  # A string, even if it starts with `=`.
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()


def encode_jsonl(pairs):
    """Encode each of `pairs` as a JSON object with the keys `en` and `es`."""
    records = [{"en": source, "es": target} for source, target in pairs]
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in records).encode()


ENCODERS_BY_FILE_NAME = {
    "a.tmx": encode_tmx,
    "wide.tmx": lambda pairs: encode_tmx(pairs, "utf-16"),
    "a.TMX.gz": lambda pairs: gzip.compress(encode_tmx(pairs)),
    "old.xlf": lambda pairs: encode_xliff(pairs, "trans-unit", ""),
    "new.xliff": lambda pairs: encode_xliff(pairs, "segment", "srcLang='en-GB' trgLang='es'"),
    "a.po": encode_po,
    "a.po.bz2": lambda pairs: bz2.compress(encode_po(pairs)),
    "a.mo": lambda pairs: build_po_catalog(pairs).to_binary(),
    "a.csv": lambda pairs: encode_csv(pairs, ","),
    "titled.csv": encode_titled_csv,
    "a.tsv": lambda pairs: "\n".join(map("\t".join, pairs)).encode(),
    "saved.tsv": lambda pairs: encode_csv([("source", "target"), *pairs], "\t"),
    "quoted.tsv": lambda pairs: encode_csv([("en", "es"), *pairs], "\t", csv.QUOTE_ALL),
    "margin.csv": lambda pairs: encode_csv([("", *pair) for pair in pairs], ","),
    "a.xlsx": encode_xlsx,
    "a.jsonl": encode_jsonl,
    "a.jsonl.zst": lambda pairs: zstd.compress(encode_jsonl(pairs)),
    "a.jsonl.xz": lambda pairs: lzma.compress(encode_jsonl(pairs)),
}
