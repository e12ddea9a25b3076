"""The `reml` command. Each command imports what it needs, so that `--help` is instant."""

import atexit
import gc
import sys
import warnings
from typing import Any

import typer

from classifiers.cli import applying, stores, training
from classifiers.utils.errors import InputError, Notice
from classifiers.utils.threads import collect_rarely, share_cores

app = typer.Typer(
    help="Train classifiers on tables and images, as the REML Toolbox's window does.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    applying.inspect,
    training.train,
    training.compare,
    training.tune,
    training.regions,
    training.reproduce,
    applying.predict,
    applying.export,
    applying.report,
    stores.weights,
    stores.cache,
):
    app.command()(command)


def main() -> None:
    """Run the command. Bad input ends it with one message, and the exit status 2."""
    share_cores()
    collect_rarely()
    atexit.register(gc.freeze)  # Or Python would sort through all objects on its way out.
    # A class name that the terminal cannot show must not cost the result.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    _print_notices_plainly()
    try:
        app(prog_name="reml")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def _print_notices_plainly() -> None:
    """Have a `Notice` printed as a note, without the file and line that other warnings get."""
    usual_format = warnings.formatwarning

    def formatted(message: Warning | str, category: type[Warning], *place: Any) -> str:
        if category is Notice:
            return f"Note: {message}\n"
        return usual_format(message, category, *place)

    warnings.formatwarning = formatted  # type: ignore[assignment]
