"""`smtmwe align`: word alignment of a tokenized parallel corpus."""

import click

from smtmwe.cli.common import jobs_option, write_stdout


@click.command("align")
@click.argument("source")
@click.argument("target")
@jobs_option
def command(source: str, target: str, jobs: int | None) -> None:
    """Print the word alignment of two tokenized files, as zero-based i-j pairs."""
    from smtmwe.api.moses_tools import align_files
    from smtmwe.kernels import parallel

    with parallel.jobs(jobs):
        write_stdout(align_files(source, target).render_blocks())
