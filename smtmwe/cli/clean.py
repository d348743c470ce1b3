"""`smtmwe clean`: removal of cached steps and downloads."""

import click

_BYTES_PER_MIB = 2**20


@click.command("clean")
@click.argument("stores", nargs=-1)
@click.option("--downloads", is_flag=True, help="Also remove the corpora downloaded from OPUS.")
def command(stores: tuple[str, ...], downloads: bool) -> None:
    """Empty step caches to free disk space. Finished runs are not affected.

    By default, STORES are .smtmwe and runs/.smtmwe.
    """
    from smtmwe.api.cleanup import clean

    freed_bytes = clean(*stores, downloads=downloads)
    click.echo(f"Freed {freed_bytes / _BYTES_PER_MIB:,.0f} MiB.")
