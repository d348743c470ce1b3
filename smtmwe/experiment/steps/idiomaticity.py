"""Steps that apply the idiomaticity classifier during a run. Imports PyTorch."""

from dataclasses import replace

from smtmwe.corpus.splits import DataSplits
from smtmwe.evaluation.reference_mwes import ReferenceMweSet
from smtmwe.mwe.retokenization import BilingualMerger
from smtmwe.neural.idiomaticity.examples import IDIOMATIC_LABEL, IdiomaticityExample
from smtmwe.neural.idiomaticity.literal_uses import LiteralUseDetector
from smtmwe.neural.idiomaticity.metrics import convert_probabilities_to_labels
from smtmwe.text.tokenized_corpus import TokenizedCorpus


def exclude_literal_uses(
    merger: BilingualMerger, detector: LiteralUseDetector, *source_corpora: TokenizedCorpus
) -> BilingualMerger:
    """Return a `merger` that skips the literal uses that `detector` finds in `source_corpora`."""
    corpus = TokenizedCorpus.concatenate_parts(source_corpora)
    literal_spans = detector(corpus)
    return replace(merger, source=merger.source.exclude_spans(corpus, literal_spans))


def group_by_predicted_idiomaticity(
    mwes: ReferenceMweSet, detector: LiteralUseDetector, splits: DataSplits, test_index: int
) -> ReferenceMweSet:
    """Return `mwes`, each grouped as `idiomatic` or `literal` by the classifier of `detector`.

    The MWEs belong to the test set `test_index` of `splits`, which provides their sentences.
    """
    source_lines = splits.test_sets[test_index].source
    examples = [
        IdiomaticityExample(
            id="",
            language=detector.language,
            mwe=mwe.source,
            sentence=source_lines[mwe.sentence_index],
        )
        for mwe in mwes.expressions
    ]
    probabilities = detector.predictor.predict_idiomatic_probabilities(examples)
    labels = convert_probabilities_to_labels(probabilities)
    group_names = ["idiomatic" if label == IDIOMATIC_LABEL else "literal" for label in labels]
    return mwes.add_breakdown_groups("predicted", group_names)
