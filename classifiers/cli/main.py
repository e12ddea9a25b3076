"""The `reml` command. Each command imports what it needs, so that `--help` is instant."""

import atexit
import gc
import sys
import warnings

import typer

from classifiers.cli import applying, training
from classifiers.utils.errors import InputError, Notice
from classifiers.utils.threads import collect_rarely, share_cores

app = typer.Typer(
    help="Train classifiers on tables and images, as the REML Toolbox's window does.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (*applying.COMMANDS[:1], *training.COMMANDS, *applying.COMMANDS[1:]):
    app.command()(command)


def main() -> None:
    share_cores()
    collect_rarely()
    atexit.register(gc.freeze)  # Or Python would sort through them all on its way out.
    # A class name that the terminal cannot show must not cost the result.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    usual = warnings.formatwarning
    warnings.formatwarning = lambda text, kind, *rest: (
        f"Note: {text}\n" if kind is Notice else usual(text, kind, *rest)
    )
    try:
        app(prog_name="reml")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
