"""Term extraction from monolingual and parallel corpora."""

import smtmwe


def test_bilingual_extraction_returns_one_ranked_row_per_concept(demo_memory_path):
    rows = smtmwe.extract_terms(train=demo_memory_path, source="en", target="es", top=100)
    assert len(rows) == rows.source.str.lower().nunique() == 100
    assert list(rows.score) == sorted(rows.score, reverse=True)
    rows_by_source = rows.set_index("source")
    assert rows_by_source.target["folder"] == "carpeta"
    assert rows_by_source.target["content type"] == "tipo de contenido"
    assert {"folder", "folders"} <= set(rows_by_source.source_forms["folder"].split(" | "))
    assert "carpeta" in rows_by_source.target_example["folder"].lower()


def test_monolingual_extraction_merges_spelling_variants(tmp_path):
    lines = ["Check the gear box.", "The gearbox is here.", "Both gear-boxes are new, as we see."]
    corpus_path = tmp_path / "a.en"
    corpus_path.write_text("\n".join(lines * 3))
    rows = smtmwe.extract_terms(corpus_path, top=1)
    actual = set(rows.source_forms[0].split(" | "))
    expected = {"gear box", "gearbox", "gear-boxes"}
    assert actual == expected


def test_empty_corpus_has_no_terms(tmp_path):
    corpus_path = tmp_path / "b.en"
    corpus_path.write_text("\n")
    assert smtmwe.extract_terms(corpus_path).empty
