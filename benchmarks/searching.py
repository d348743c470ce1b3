"""The speed of the plain Transformer's search: PyTorch, CTranslate2 with its defaults, and smtmwe.

python benchmarks/searching.py RUN    # RUN is from --engine neural
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import click
import ctranslate2
import sacrebleu
from measurement import require_type

import smtmwe
from smtmwe.neural.decoding.ctranslate2_backend import CTranslate2Model, write_ctranslate2_model
from smtmwe.neural.decoding.subword_translator import SubwordTranslator
from smtmwe.neural.networks.transformer import Transformer
from smtmwe.text.tokenized_corpus import TokenizedCorpus

WARM_UP_SENTENCE_COUNT = 5


class DefaultCTranslate2Model(CTranslate2Model):
    """CTranslate2 with its defaults: 32-bit weights, and batches of 32 sentences."""

    def __init__(self, translator: SubwordTranslator, model_directory: Path) -> None:
        network = require_type(translator.network, Transformer)
        tokenizer = translator.subword_tokenizer
        quantization = None
        write_ctranslate2_model(
            network, translator.model_config, tokenizer, model_directory, quantization
        )
        self.default_translator = ctranslate2.Translator(str(model_directory), intra_threads=1)
        self.subword_pieces = tokenizer.list_pieces()

    def search_best_ids(self, source: TokenizedCorpus, beam_size: int) -> list[list[int]]:
        """Return the subword IDs of the best hypothesis at `beam_size` for each of `source`."""
        piece_lists = replace(source, vocabulary=self.subword_pieces).to_token_lists()
        results = self.default_translator.translate_batch(
            piece_lists, beam_size=beam_size, max_batch_size=32
        )
        ids_by_piece = {piece: piece_id for piece_id, piece in enumerate(self.subword_pieces)}
        return [[ids_by_piece[piece] for piece in result.hypotheses[0]] for result in results]


@click.command(help=__doc__)
@click.argument("run_directory", metavar="RUN")
def main(run_directory: str) -> None:
    stored_pipeline = smtmwe.load_translator(run_directory, memory=False)
    stored_translator = require_type(stored_pipeline.translator, SubwordTranslator)
    comparison = smtmwe.load_report(run_directory).comparisons[0]
    word_count = len(" ".join(comparison.source_lines).split())
    with tempfile.TemporaryDirectory() as model_directory, smtmwe.jobs(1):
        default_model = DefaultCTranslate2Model(stored_translator, Path(model_directory))
        plain_translator = replace(stored_translator)
        # The dataclass is frozen, so its cached property is set through the instance dictionary.
        vars(plain_translator)["_ctranslate2_model"] = default_model
        assert plain_translator._ctranslate2_model is default_model
        translators = {
            "PyTorch": replace(stored_translator, has_final_weights=False),
            "plain": plain_translator,
            "smtmwe": stored_translator,
        }
        for label, translator in translators.items():
            pipeline = replace(stored_pipeline, translator=translator)
            pipeline(comparison.source_lines[:WARM_UP_SENTENCE_COUNT])
            start_time = time.process_time()
            hypotheses = pipeline(comparison.source_lines)
            words_per_second = word_count / (time.process_time() - start_time)
            bleu = sacrebleu.corpus_bleu(hypotheses, comparison.references).score
            print(f"{label}: {words_per_second:,.0f} words a CPU second, BLEU {bleu:.2f}")


if __name__ == "__main__":
    main()
