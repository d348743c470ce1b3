"""The `smtmwe` command group: lazy loading of commands, error reporting and the entry point."""

import atexit
import errno
import gc
import os
import sys
from importlib import import_module
from typing import Any, override

import click

from smtmwe.errors import UserError
from smtmwe.storage.temporary_directory import remove_temporary_directories

_COMMAND_NAMES = (
    "run",
    "translate",
    "add",
    "serve",
    "check",
    "terms",
    "report",
    "compare",
    "dictionary",
    "identify",
    "extract",
    "collocations",
    "tagger",
    "idiomaticity",
    "align",
    "lm",
    "decode",
    "export",
    "doctor",
    "clean",
)
"""In help order. Each is a module of this package that defines `command`."""
_INTERRUPTED_EXIT_STATUS = 130
_GC_ALLOCATION_THRESHOLD = 200_000


class _UserErrorExit(click.ClickException):
    """Prints its message with no traceback, and exits with status 2."""

    exit_code = 2


class _LazyCommandGroup(click.Group):
    """Imports a command's module on demand, and turns expected exceptions into messages."""

    @override
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMAND_NAMES)

    @override
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMAND_NAMES:
            return None
        return import_module(f"smtmwe.cli.{cmd_name}").command

    @override
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise _UserErrorExit(str(error)) from None
        except BrokenPipeError:
            raise  # Click exits silently for this one.
        except OSError as error:
            raise _UserErrorExit(_format_os_error(error)) from None
        except KeyboardInterrupt:
            print("\nInterrupted. Finished steps are kept.", file=sys.stderr, flush=True)
            remove_temporary_directories()
            os._exit(_INTERRUPTED_EXIT_STATUS)  # A normal exit would wait for the running steps.


def _format_os_error(error: OSError) -> str:
    message = f"{error.filename or 'Cannot write'}: {error.strerror or error}."
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        message += " Free disk space, for example with `smtmwe clean`, and run the command again."
    return message


@click.group(cls=_LazyCommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="smtmwe")
def main() -> None:
    """Find multiword expressions, build them into translation systems, and see what helps."""


def run_console_script() -> None:
    """Run `main` as the entry point of a process, with less garbage collection.

    The cycle collector would spend half a second traversing library objects, mostly at exit.
    """
    gc.set_threshold(_GC_ALLOCATION_THRESHOLD)
    atexit.register(_skip_final_collection)
    main(prog_name="smtmwe")


def _skip_final_collection() -> None:
    """Freeze all objects, unless PyTorch's Triton is loaded: it would report them as leaks."""
    if "triton" not in sys.modules:
        gc.freeze()
