"""The `reml-gui` command. Workers import this module again, so Qt stays out of its top level."""

import argparse
import gc
import sys
from importlib import import_module

from classifiers.utils.threads import share_cores
from reml_gui.app import system_libraries


def main() -> None:
    """Read the command line, check that a window can open, and run it until it closes."""
    parser = argparse.ArgumentParser(prog="reml-gui", description="Open the REML Toolbox.")
    parser.add_argument(
        "path",
        nargs="?",
        default="example:digits-in-clutter",
        metavar="PATH",
        help="data, a study or a model (by default, an example)",
    )
    path = parser.parse_args().path
    if problem := system_libraries.obstacle():
        sys.exit(problem)
    share_cores()
    gc.disable()  # This speeds up the start. `launch` enables it again once the window is up.
    # These come before PySide6, which reads the source of every module that is imported after it.
    import_module("classifiers.study.study")
    for module in ("data_tasks", "training_tasks", "model_tasks", "report_tasks"):
        import_module(f"reml_gui.workers.{module}")
    from reml_gui.app.application import launch

    sys.exit(launch(path))


if __name__ == "__main__":
    main()
