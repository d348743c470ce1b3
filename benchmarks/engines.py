"""Score each engine's model with each engine's weights, to locate a difference between them.

python benchmarks/engines.py RUN STRATEGY

RUN is from `--engine embedded --engine moses`. The embedded decoder translates the first test set.
"""

from dataclasses import replace
from itertools import product

import click
import sacrebleu
from measurement import require_type

import smtmwe
from smtmwe.smt.translator import PhraseBasedTranslator


@click.command(help=__doc__)
@click.argument("run_directory", metavar="RUN")
@click.argument("strategy")
def main(run_directory: str, strategy: str) -> None:
    report = smtmwe.load_report(run_directory)
    comparison = report.comparisons[0]
    system_names = {"our": strategy, "Moses'": f"{strategy}@moses"}
    pipelines = {
        label: smtmwe.load_translator(run_directory, system_name)
        for label, system_name in system_names.items()
    }
    translators = {
        label: require_type(pipeline.translator, PhraseBasedTranslator)
        for label, pipeline in pipelines.items()
    }
    for model_label, weights_label in product(system_names, repeat=2):
        translator = replace(translators[model_label], weights=translators[weights_label].weights)
        pipeline = replace(pipelines[model_label], translator=translator)
        bleu = sacrebleu.corpus_bleu(pipeline(comparison.source_lines), comparison.references)
        print(
            f"{model_label} model, {weights_label} weights: "
            f"BLEU {bleu.score:.2f}, length {bleu.ratio:.3f}"
        )
    for label, system_name in system_names.items():
        first_run_curve = report.evaluation_results.tuning_curves[system_name][0]
        print(f"{label} tuning: best dev BLEU {max(first_run_curve):.2f}")


if __name__ == "__main__":
    main()
