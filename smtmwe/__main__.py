"""The entry point of `python -m smtmwe`."""

from smtmwe.cli.main import run_console_script

run_console_script()
