"""`smtmwe serve`: an HTTP translation service with the API of LibreTranslate."""

import os

import click

from smtmwe.errors import UserError


@click.command("serve")
@click.argument("runs", nargs=-1, required=True)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to bind. A non-loopback address needs a key in SMTMWE_SERVE_KEY.",
)
@click.option("--port", type=click.IntRange(1, 65535), default=5000, show_default=True)
@click.option("--glossary", metavar="PATH", help="A glossary that replaces those of the runs.")
@click.option("--suggestions", is_flag=True, help="Let clients add pairs through /suggest.")
def command(
    runs: tuple[str, ...], host: str, port: int, glossary: str | None, suggestions: bool
) -> None:
    """Serve finished runs through LibreTranslate's API, one for each language pair."""
    try:
        import uvicorn

        from smtmwe.server.app import LOOPBACK_HOSTS, TranslationService
        from smtmwe.server.worker import TranslationWorker
    except ImportError:
        raise UserError('The serve extra is missing. Run: pip install "smtmwe[serve]"') from None

    api_key = os.environ.get("SMTMWE_SERVE_KEY")
    if host not in LOOPBACK_HOSTS and not api_key:
        raise UserError(
            f"--host {host} is not a loopback address, so other machines could connect. "
            "Set a key in SMTMWE_SERVE_KEY, or remove --host."
        )
    workers = [TranslationWorker(run, glossary) for run in runs]
    language_pairs = {worker.translator.language_pair for worker in workers}
    if len(language_pairs) < len(workers):
        raise UserError("Two runs have the same languages. Give one run for each language pair.")
    uvicorn.run(
        TranslationService(workers, api_key, suggestions).build_app(),
        host=host,
        port=port,
        access_log=False,
        server_header=False,
    )
