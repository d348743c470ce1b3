"""`smtmwe add`: add pairs to a run's translation memory, list additions or undo one."""

import click

from smtmwe.cli.common import write_stdout


@click.command("add")
@click.argument("run")
@click.argument("files", nargs=-1)
@click.option("--list", "should_list", is_flag=True, help="Print the additions.")
@click.option(
    "--undo", type=click.IntRange(1), metavar="N", help="Remove the addition with this number."
)
def command(run: str, files: tuple[str, ...], should_list: bool, undo: int | None) -> None:
    """Add new or corrected pairs to a finished run."""
    from smtmwe.api import memory
    from smtmwe.formats.spreadsheets import serialize_rows

    requested_actions = [action for action in (files, should_list, undo) if action]
    if len(requested_actions) != 1:
        raise click.UsageError("Give exactly one of FILES, --list and --undo.")
    if files:
        pair_count = memory.add(run, files)
        click.echo(f"Added {pair_count:,}.", err=True)
    elif undo:
        memory.undo(run, undo)
    else:
        write_stdout([serialize_rows(memory.build_addition_table(run))])
