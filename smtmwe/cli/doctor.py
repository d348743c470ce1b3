"""`smtmwe doctor`: a check of the optional external programs."""

import os
from typing import Any

import click

from smtmwe.cli.common import add_model_options, select_provided_options
from smtmwe.experiment.options import MosesOptions


@click.command("doctor")
@add_model_options(MosesOptions)
def command(**options: Any) -> None:
    """Show which optional programs are installed.

    Exits with 2 if a Moses installation was specified but cannot run.
    """
    from smtmwe.api.diagnostics import check_installation

    moses_options = MosesOptions.from_values(select_provided_options(options))
    locations, problems = check_installation(moses_options)
    for name, location in locations.items():
        click.echo(f"{name:26}{location or 'not found'}")
    click.echo("\nThe embedded engine is ready.")
    if not problems:
        click.echo("The Moses engine is ready.")
        return
    click.echo(f"The Moses engine is not ready: {'; '.join(problems)}.")
    if moses_options.moses_home or moses_options.moses_image or os.environ.get("MOSES_HOME"):
        raise SystemExit(2)
