"""`smtmwe translate`: translation of standard input or a document with a finished run."""

from typing import TYPE_CHECKING, Any

import click

from smtmwe.cli.common import iterate_stdin_batches, jobs_option, write_stdout

if TYPE_CHECKING:
    from smtmwe.translation.pipeline import TranslationPipeline

_MAX_REPORTED_LINES = 20
"""The issues of later flagged lines are only counted."""


@click.command("translate")
@click.argument("run")
@click.option(
    "--input", "input_path", metavar="PATH", help="XLIFF, PO or plain text; needs --output."
)
@click.option(
    "--output",
    "output_path",
    metavar="PATH",
    help="A new file: the input with empty targets filled.",
)
@click.option("--system", help="The system to use; by default, the best on the dev set.")
@click.option("--glossary", metavar="PATH", help="A glossary that replaces the run's glossary.")
@click.option(
    "--glossary-mode",
    type=click.Choice(["prefer", "force", "exact", "keep"]),
    help="For terms that specify no mode.  [default: prefer for a glossary, force for --jsonl]",
)
@click.option("--idiomaticity", metavar="PATH", help="A classifier that replaces the run's.")
@click.option(
    "--idioms",
    metavar="PATH",
    help="The expressions to classify; by default, the glossary's marked idioms.",
)
@click.option("--tagger", help="Match a term only where it has the glossary's part of speech.")
@click.option("--jsonl", is_flag=True, help='Lines are {"text": …, "terms": {source: target}}.')
@click.option(
    "--memory/--no-memory",
    default=True,
    help="Look up the run's translation memory before decoding.  [default: on]",
)
@jobs_option
def command(
    run: str,
    input_path: str | None,
    output_path: str | None,
    system: str | None,
    glossary_mode: str | None,
    jsonl: bool,
    jobs: int | None,
    **options: Any,
) -> None:
    """Translate standard input, or a document, with a finished run."""
    from smtmwe.api.system_names import resolve_system_name
    from smtmwe.kernels import parallel
    from smtmwe.runs.loading import load_translator

    if bool(input_path) != bool(output_path) or (input_path and jsonl):
        raise click.UsageError("Give --input and --output together, and without --jsonl.")
    with parallel.jobs(jobs):
        system_name = resolve_system_name(run, system)
        pipeline = load_translator(run, system_name, glossary_mode=glossary_mode, **options)
        if glossary_mode and not (jsonl or pipeline.glossary_terms):
            raise click.UsageError("--glossary-mode needs terms. Add --glossary, or drop it.")
        if input_path and output_path:
            _translate_file(pipeline, input_path, output_path)
        else:
            _translate_stdin(pipeline, is_jsonl=jsonl, jsonl_term_mode=glossary_mode or "force")


def _translate_file(pipeline: TranslationPipeline, input_path: str, output_path: str) -> None:
    """Translate a document, and print a summary to standard error."""
    from smtmwe.documents.file_translation import translate_document

    statistics = translate_document(pipeline, input_path, output_path)
    summary = [f"Translated {statistics.translated_count:,}."]
    summary += _describe_counts(statistics.memory_match_count, statistics.flagged_count)
    if statistics.unfilled_count:
        summary.append(f"Left {statistics.unfilled_count:,} unfilled, which failed the last check.")
    if statistics.error_counts:
        counts = (f"{kind} {count:,}" for kind, count in statistics.error_counts.most_common())
        summary.append(f"Errors: {', '.join(counts)}.")
    click.echo(" ".join(summary), err=True)


def _translate_stdin(pipeline: TranslationPipeline, is_jsonl: bool, jsonl_term_mode: str) -> None:
    """Translate to standard output, and print check issues and a summary to standard error."""
    from smtmwe.translation.jsonl import translate_jsonl_records
    from smtmwe.translation.results import Origin

    failed_count = 0
    flagged_count = 0
    memory_match_count = 0
    for first_line_number, lines in iterate_stdin_batches():
        if is_jsonl:
            records = translate_jsonl_records(pipeline, lines, first_line_number, jsonl_term_mode)
            results = [record.result for record in records]
            output_lines = [record.output_line for record in records]
        else:
            results = pipeline.translate_messages(lines, first_line_number=first_line_number)
            output_lines = [result.text for result in results]
        write_stdout(f"{line}\n" for line in output_lines)
        memory_match_count += sum(result.origin.is_from_memory for result in results)
        failed_count += sum(result.origin is Origin.FAILED for result in results)
        for line_number, result in enumerate(results, start=first_line_number):
            if not result.issues:
                continue
            flagged_count += 1
            if flagged_count <= _MAX_REPORTED_LINES:
                for issue in result.issues:
                    click.echo(f"Line {line_number}: {issue}.", err=True)
    summary = _describe_counts(memory_match_count, flagged_count - failed_count)
    if failed_count:
        summary.append(f"Left {failed_count:,} empty, for which the engine had no translation.")
    if summary:
        click.echo(" ".join(summary), err=True)


def _describe_counts(memory_match_count: int, flagged_count: int) -> list[str]:
    """Return a sentence for each count that is not zero."""
    sentences = []
    if memory_match_count:
        sentences.append(f"{memory_match_count:,} came from the memory.")
    if flagged_count:
        sentences.append(f"Flagged {flagged_count:,} for review.")
    return sentences
