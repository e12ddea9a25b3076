"""The History and Export menus."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from classifiers.storage.study_state import Run
from classifiers.utils.errors import InputError
from reml_gui.actions.command import Command
from reml_gui.actions.run_commands import busy
from reml_gui.widgets import dialogs

if TYPE_CHECKING:
    from reml_gui.app.window import MainWindow


def _of_run(act: Callable[["MainWindow", Run], object]) -> Callable[["MainWindow"], object]:
    return lambda window: window.results.run and act(window, window.results.run)


def _no_run(window: "MainWindow") -> str:
    return "Train, or choose a run, first." * (window.results.run is None)


def _no_model(window: "MainWindow") -> str:
    run = window.results.run
    return _no_run(window) or "Its model was dropped." * bool(run and not run.has_model)


def _not_sealed(window: "MainWindow") -> str:
    run = window.results.run
    sealed = run and run.job.split.sealed and not run.job.split.final
    return _no_run(window) or busy(window) or "Seal a part in Load Data, and train." * (not sealed)


def _no_figure(window: "MainWindow") -> str:
    return "" if window.results.figure() else "Train, then open a tab of Results with a figure."


def _rename(window: "MainWindow", run: Run) -> None:
    def rename(name: str) -> None:
        try:
            window.controller.study.history.rename(run, name)
        except InputError as error:
            window.controller.problems.report("results", error)

    dialogs.ask_text(window, "Rename the run", run.name, rename)


def _confirm(window: "MainWindow", verb: str, text: str, act: Callable[[], object]) -> None:
    dialogs.ask(window, f"{verb}?", text, {verb: act, "Cancel": lambda: None})


def _delete(window: "MainWindow", run: Run) -> None:
    _confirm(
        window,
        "Delete",
        f"'{run.name}' goes, with its results and model.",
        partial(window.controller.study.history.delete, run),
    )


def _drop(window: "MainWindow", run: Run, others: bool = False) -> None:
    history = window.controller.study.history
    runs = [own for own in history.runs if own != run] if others else [run]
    text = (
        f"The models of all runs but '{run.name}' go."
        if others
        else f"The model of '{run.name}' goes."
    )
    _confirm(
        window, "Drop", f"{text} Results and settings stay.", partial(history.drop_models, runs)
    )


def _unseal(window: "MainWindow", run: Run) -> None:
    text = (
        f"'{run.name}' is trained on all other samples, and scored on the sealed ones. That score "
        "is fair only if you make no further choice after seeing it."
    )
    _confirm(window, "Test", text, partial(window.controller.work.test_sealed, run))


def _export_table(table: str, window: "MainWindow") -> None:
    window.publishing.export_table(table)


HISTORY = {
    "rename": Command("Re&name…", "Give this run a name.", _of_run(_rename), "F2", _no_run),
    "restore": Command(
        "&Restore Its Settings",
        "Bring back its settings, regions, data and split.",
        _of_run(lambda w, run: w.controller.restore_run(run)),
        obstacle=_no_run,
    ),
    "unseal": Command(
        "&Test on the Sealed Set…",
        "Get the chosen run's fair, final score.",
        _of_run(_unseal),
        obstacle=_not_sealed,
    ),
    "drop": Command(
        "Drop Its &Model…",
        "Make the study smaller.",
        _of_run(_drop),
        obstacle=_no_model,
        divided=True,
    ),
    "drop_others": Command(
        "Drop All &Other Models…",
        "Make the study smaller.",
        _of_run(partial(_drop, others=True)),
        obstacle=_no_run,
    ),
    "delete_run": Command("&Delete…", "Remove this run.", _of_run(_delete), obstacle=_no_run),
}
EXPORT = {
    "export": Command(
        "This &Figure…",
        "Save it as PNG, SVG or PDF.",
        lambda w: w.publishing.export_figure(),
        "Ctrl+E",
        _no_figure,
    ),
    "export_all": Command(
        "&All Figures…",
        "Save all figures of the run, or of the tab in sight.",
        lambda w: w.publishing.export_figures(),
        obstacle=lambda w: (
            "There are no figures here." * (not getattr(w.results.subject(), "figures", ()))
        ),
    ),
    "copy": Command(
        "&Copy Figure",
        "Copy this figure to the clipboard.",
        lambda w: w.publishing.copy_figure(),
        "Ctrl+Shift+C",
        _no_figure,
    ),
    "look": Command(
        "Figure &Size and Font…",
        "Set how exported figures look.",
        lambda w: w.publishing.choose_look(),
    ),
    "tables": Command(
        "This Tab's &Tables…",
        "Excel and MATLAB files take all of a run's tables.",
        lambda w: w.publishing.export_table(),
        obstacle=lambda w: "There is no table here yet." * (w.results.subject() is None),
        divided=True,
    ),
    **{
        f"{table}_table": Command(
            title,
            "Save this table of the run.",
            partial(_export_table, table),
            obstacle=_no_run,
        )
        for table, title in (
            ("predictions", "&Predictions…"),
            ("metrics", "Overall Sc&ores…"),
            ("classes", "Scores by C&lass…"),
            ("confusion", "Confusion Matri&x…"),
        )
    },
    "report": Command(
        "&Report…",
        "All runs in one web page or PDF.",
        lambda w: w.publishing.export_report(),
        obstacle=lambda w: (
            "Train first."
            * (not w.controller.study.history.runs and not w.controller.study.history.reports)
        ),
        divided=True,
    ),
    "python": Command(
        "Copy as P&ython",
        "Code that gives this run's numbers.",
        _of_run(lambda w, run: w.publishing.copy_python(run)),
        obstacle=_no_run,
    ),
    "command": Command(
        "Copy as Comman&d",
        "A command that gives this run's numbers.",
        _of_run(lambda w, run: w.publishing.copy_command(run)),
        obstacle=_no_run,
    ),
    "save_model": Command(
        "Save &Model…",
        "To apply it to new samples later.",
        _of_run(lambda w, run: w.publishing.save_model(run)),
        obstacle=lambda w: _no_model(w) or busy(w),
        divided=True,
    ),
    "refit": Command(
        "Refit on All Data and Sa&ve…",
        "Train it again, on the test samples too, and save that model.",
        _of_run(lambda w, run: w.publishing.save_model(run, everything=True)),
        obstacle=lambda w: _no_run(w) or busy(w),
    ),
    "onnx": Command(
        "Model as O&NNX…",
        "It then runs without this toolbox.",
        _of_run(lambda w, run: w.publishing.save_model(run, "onnx")),
        obstacle=lambda w: _no_model(w) or busy(w),
    ),
}
