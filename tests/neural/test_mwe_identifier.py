"""The encoder MWE identifier."""

import smtmwe
from smtmwe.formats.cupt import CuptSentence, MweMention
from smtmwe.neural import mwe_identifier


def build_cupt_text(pairs):
    """Mark `blood bath` unless the sentence has `soap`, which is outside the CRF's window."""
    blocks = []
    for index, (source, _) in enumerate(pairs):
        is_mwe = index % 2 == 0
        cue_word = "war" if is_mwe else "soap"
        filler = [word for word in source.split() if word not in ("blood", "bath", "soap")]
        words = ["blood", "bath", "big", "red", "cat", *filler, cue_word, "dog"]
        mentions = [MweMention((0, 1), "NOUN")] if is_mwe else []
        blocks.append(CuptSentence.from_forms(words, "").to_cupt(mentions))
    return "".join(blocks)


def test_encoder_uses_context_outside_crf_window(
    generate_pairs, tiny_bert_directory, tmp_path, invoke_cli, monkeypatch
):
    monkeypatch.setattr(mwe_identifier, "_LEARNING_RATE", 5e-3)  # This encoder is not pretrained.
    train_path = tmp_path / "train.cupt"
    test_path = tmp_path / "test.cupt"
    predicted_path = tmp_path / "predicted.cupt"
    train_path.write_text(build_cupt_text(generate_pairs(400, 400, (1, 3))))
    test_path.write_text(build_cupt_text(generate_pairs(40, 40, (1, 3))))

    def measure_f1(model_name, **options):
        model_directory = tmp_path / model_name
        smtmwe.train_identifier(train_path, model_directory, **options)
        predicted = invoke_cli("identify", "predict", test_path, "--model", model_directory)
        predicted_path.write_text(predicted)
        return smtmwe.evaluate_identifier(test_path, predicted_path).iloc[0, -1]

    assert measure_f1("crf") < 75
    assert measure_f1("encoder", encoder=tiny_bert_directory, epochs=12) > 95
