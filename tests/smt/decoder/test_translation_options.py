"""The feature values of translation options."""

import numpy as np
import pytest

from smtmwe.smt.decoder.model import CompiledLanguageModels, DecoderModel, DecodingPath
from smtmwe.smt.decoder.translation_options import collect_translation_options
from smtmwe.smt.lm.kneser_ney import estimate_ngram_model
from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.text.constraints import InputTranslationOption
from smtmwe.text.tokenized_corpus import TokenizedCorpus


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [({}, [-3, -3, -3, -3, 0, 0]), ({"score_column_count": None}, [-2] * 6)],
)
def test_input_option_probability_is_divided_among_its_score_columns(overrides, expected):
    """In columns with negative weights the log probability would be a reward, and always win."""
    source = TokenizedCorpus.from_lines(["a"])
    target = TokenizedCorpus.from_lines(["x"])
    table = PhraseTable.from_phrases(source.to_spans(), target.to_spans(), np.zeros((1, 6)))
    language_models = CompiledLanguageModels.from_models(estimate_ngram_model(target, 2))
    model = DecoderModel((DecodingPath(table),), language_models)
    input_option = InputTranslationOption(
        0, 0, 1, "y", log_prob=-12.0, is_exclusive=True, **overrides
    )

    options = collect_translation_options(model, source, [input_option])

    actual = options.features[:, model.feature_layout.get_table_columns(0)].tolist()
    assert actual == [expected]
