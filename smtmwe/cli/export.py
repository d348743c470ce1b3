"""`smtmwe export`: export of a system for Moses or CTranslate2."""

import click


@click.command("export")
@click.argument("run")
@click.option("--out", required=True, metavar="PATH", help="A new directory for the model.")
@click.option(
    "--format", "model_format", type=click.Choice(["moses", "ctranslate2"]), default="moses"
)
@click.option("--system", help="The system to export; by default, the best on the dev set.")
@click.option(
    "--input",
    "input_path",
    metavar="PATH",
    help="Raw text to preprocess for the model, as input.txt.",
)
def command(
    run: str, out: str, system: str | None, input_path: str | None, model_format: str
) -> None:
    """Write a system as a model directory for Moses or CTranslate2."""
    from smtmwe.api.system_names import resolve_system_name
    from smtmwe.runs.export import export

    export(run, out, resolve_system_name(run, system), input_path, model_format)
