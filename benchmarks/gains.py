"""Plot each strategy's BLEU gain over the baseline against the size of the training corpus.

python benchmarks/gains.py RUN... --plot FILE
"""

import json
import re
from collections import defaultdict
from pathlib import Path

import click
from matplotlib.figure import Figure

MARKERS_BY_STRATEGY = {"best": "o", "dual-table": "s", "hybrid": "D", "concat": "^"}


def read_bleu_gains(run_directories: tuple[Path, ...]) -> dict[str, dict[int, float]]:
    """Return the gains in `run_directories`, by system name and then by training pair count."""
    gains: dict[str, dict[int, float]] = defaultdict(dict)
    for run_directory in run_directories:
        results_path = run_directory / "results.json"
        results = json.loads(results_path.read_bytes())
        match = re.search(r"Pairs: ([\d,]+)", " ".join(results["notes"]))
        if match is None:
            raise click.UsageError(f"{results_path} has no note with the training pair count.")
        pair_count = int(match[1].replace(",", ""))
        for row in results["systems"]:
            gains[row["name"]][pair_count] = row["delta"]
    return gains


@click.command(help=__doc__)
@click.argument("run_directories", metavar="RUN...", nargs=-1, type=Path)
@click.option("--plot", "plot_path", type=Path, required=True)
def main(run_directories: tuple[Path, ...], plot_path: Path) -> None:
    gains = read_bleu_gains(run_directories)
    figure = Figure((6, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0, color="#222", linewidth=0.8)
    for strategy, marker in MARKERS_BY_STRATEGY.items():
        axes.plot(list(gains[strategy]), list(gains[strategy].values()), marker, label=strategy)
    axes.set(xscale="log", xlabel="Training pairs", ylabel="BLEU over the baseline")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    figure.legend(loc="outside upper right", ncols=len(MARKERS_BY_STRATEGY), frameon=False)
    figure.savefig(plot_path, dpi=110)


if __name__ == "__main__":
    main()
