"""Options and standard-stream helpers that the commands share."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal, get_args, get_origin

import click

from smtmwe.errors import UserError

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

    from smtmwe.experiment.option_metadata import CommandOptions

_METAVARS_BY_TYPE = {Path: "PATH", int: "N", float: "X"}

jobs_option = click.option(
    "--jobs", type=click.IntRange(1), help="Number of threads; by default, all cores."
)


def add_model_options[F: Callable[..., Any]](model: type[CommandOptions]) -> Callable[[F], F]:
    """Return a decorator that adds a click option for each field of `model`.

    Values reach the command as strings, which `model` validates. Absent options are None or ().
    """

    def add_options(command: F) -> F:
        for name, metadata in reversed(model.get_option_metadata().items()):
            command = _create_option(name, model.model_fields[name], metadata.short_flag)(command)
        return command

    return add_options


def _create_option(name: str, field: FieldInfo, short_flag: str | None) -> Callable[[Any], Any]:
    flag_name = name.replace("_", "-")
    is_repeatable = isinstance(field.default, list)
    default = ", ".join(map(str, field.default)) if is_repeatable else field.default
    help_text = f"{field.description}  [default: {default}]" if default else field.description
    if isinstance(field.default, bool):
        return click.option(f"--{flag_name}/--no-{flag_name}", default=None, help=help_text)
    short_flags = [short_flag] if short_flag else []
    return click.option(
        f"--{flag_name}",
        *short_flags,
        help=help_text,
        multiple=is_repeatable,
        metavar=_get_metavar(field.annotation),
    )


def _get_metavar(annotation: Any) -> str:
    """Return the help placeholder for a type, looking inside lists, unions and `Annotated`."""
    if get_origin(annotation) is Literal:
        return f"[{'|'.join(get_args(annotation))}]"
    if get_origin(annotation) is Annotated or get_args(annotation):
        return _get_metavar(get_args(annotation)[0])
    return _METAVARS_BY_TYPE.get(annotation, "TEXT")


def select_provided_options(values: dict[str, Any]) -> dict[str, Any]:
    """Return those of click's option `values` that were given on the command line."""
    return {name: value for name, value in values.items() if value not in (None, ())}


def write_stdout(blocks: Iterable[str | bytes]) -> None:
    """Write `blocks` to standard output and flush it. Strings are UTF-8 in any locale."""
    for block in blocks:
        sys.stdout.buffer.write(block.encode() if isinstance(block, str) else block)
    sys.stdout.buffer.flush()


def get_stdin_buffer() -> BinaryIO:
    """Return standard input as a binary stream. Raise `UserError` if it is closed."""
    if sys.stdin is None:
        raise UserError("Standard input is closed. Redirect a file to it, as in: < text.en")
    return sys.stdin.buffer


def iterate_stdin_batches() -> Iterator[tuple[int, list[str]]]:
    """Yield batches of standard input as they arrive: the first line's number, and the lines."""
    from smtmwe.storage.files import iterate_stream_blocks, split_lines

    for first_line_number, block in iterate_stream_blocks(get_stdin_buffer(), "Standard input"):
        yield first_line_number, split_lines(block)


def format_unquoted_tsv(columns: dict[str, Any]) -> str:
    """Return `columns` as TSV with a header and no quoting, as mwetoolkit's tools read it.

    `columns` maps each header to a list of strings or to a one-dimensional numeric array.
    """
    from smtmwe.formats.spreadsheets import escape_formula

    formatted_columns = []
    for values in columns.values():
        if isinstance(values, list):
            formatted_columns.append(list(map(escape_formula, values)))
        else:
            formatted_columns.append(list(map("{:.12g}".format, values.tolist())))
    rows = zip(*formatted_columns, strict=True)
    return "".join("\t".join(row) + "\n" for row in (columns.keys(), *rows))
