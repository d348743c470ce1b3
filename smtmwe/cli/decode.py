"""`smtmwe decode`: the embedded decoder, with the command line of Moses."""

from collections.abc import Callable
from typing import IO, Any, override

import click

from smtmwe.cli.common import iterate_stdin_batches, write_stdout

_OUTPUT_FILE = click.File("w", encoding="utf-8", lazy=False)
_DISTINCT_ARGUMENT_OFFSET = 3
"""The distance from the flag to the last argument in `-n-best-list FILE SIZE distinct`."""


def _add_moses_option[F: Callable[..., Any]](
    name: str, *declarations: str, **settings: Any
) -> Callable[[F], F]:
    """Return `click.option` for `name`, with one dash or two as in Moses."""
    return click.option(f"--{name}", f"-{name}", *declarations, **settings)


class _MosesCommand(click.Command):
    """A command that accepts the optional third value of `-n-best-list`, which click cannot."""

    @override
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse `args`, with `distinct` after `-n-best-list FILE SIZE` read as `--distinct`."""
        arguments = list(args)
        for index in range(_DISTINCT_ARGUMENT_OFFSET, len(args)):
            follows_nbest_list = args[index - _DISTINCT_ARGUMENT_OFFSET].endswith("-n-best-list")
            if follows_nbest_list and args[index] == "distinct":
                arguments[index] = "--distinct"
        return super().parse_args(ctx, arguments)


@click.command("decode", cls=_MosesCommand)
@_add_moses_option("config", "-f", "ini", required=True, metavar="MOSES.INI")
@_add_moses_option(
    "cube-pruning-pop-limit", "-cbp", "--pops", "pops", type=int, help="[default: 1000]"
)
@_add_moses_option(
    "stack", "-s", type=int, help="Stack size. If no pop limit is set, it is five times this."
)
@_add_moses_option(
    "search-algorithm",
    type=click.IntRange(0, 1),
    expose_value=False,
    help="Ignored: the search is always cube pruning.",
)
@_add_moses_option("distortion-limit", "-dl", type=int, help="At most 62; -1 means 62.")
@_add_moses_option("beam-threshold", "-b", type=float, help="[default: 0.00001]")
@_add_moses_option("xml-input", "-xi", help="pass-through, ignore, exclusive or inclusive.")
@_add_moses_option("n-best-list", type=(_OUTPUT_FILE, int), metavar="FILE SIZE [distinct]")
@_add_moses_option(
    "n-best-factor",
    type=int,
    default=20,
    help="Number of search paths to examine for each distinct translation.",
)
@click.option("--distinct", is_flag=True, hidden=True)
@_add_moses_option("threads", "-th", "--jobs", "jobs", metavar="N|all")
@_add_moses_option("verbose", "-v", type=int, expose_value=False, hidden=True)
@click.option(
    "--scores", type=_OUTPUT_FILE, help="Write each sentence's model score, one per line."
)
def command(
    n_best_list: tuple[IO[str], int] | None,
    n_best_factor: int,
    distinct: bool,
    jobs: str | None,
    scores: IO[str] | None,
    **settings: Any,
) -> None:
    """Translate tokenized text with a phrase-based Moses model."""
    from smtmwe.api.moses_tools import MosesDecoder
    from smtmwe.kernels import parallel

    nbest_file, nbest_size = n_best_list or (None, 1)
    nbest_factor = n_best_factor if distinct else 1
    thread_count = None if jobs in (None, "all") else click.IntRange(1)(jobs)
    with parallel.jobs(thread_count):
        decoder = MosesDecoder(nbest=nbest_size, nbest_factor=nbest_factor, **settings)
        for first_line_number, lines in iterate_stdin_batches():
            output = decoder(lines, first_line_number)
            write_stdout(f"{line}\n" for line in output.best().lines())
            if scores:
                best_scores = output.scores[output.offsets[:-1]]
                scores.writelines(f"{score:.6f}\n" for score in best_scores)
            if nbest_file:
                nbest_lines = decoder.format_nbest_lines(output, first_line_number - 1)
                nbest_file.writelines(f"{line}\n" for line in nbest_lines)
