"""The History menu, whose commands act on the run that Results shows."""

from collections.abc import Callable
from functools import partial

from classifiers.storage.study_state import Run
from classifiers.utils.errors import InputError, counted
from reml_gui.actions import needs
from reml_gui.actions.command import Command, on_shown_run
from reml_gui.actions.window_interface import Window
from reml_gui.widgets import dialogs


def _confirm(window: Window, title: str, text: str, button: str, act: Callable[[], object]) -> None:
    """Ask a question, and call `act` if the user presses `button` rather than Cancel."""
    dialogs.ask(window.widget, title, text, {button: act, "Cancel": lambda: None})


def _rename(window: Window, run: Run) -> None:
    """Ask for the run's new name. If the history refuses it, Results says why."""

    def rename(name: str) -> None:
        try:
            window.controller.study.history.rename(run, name)
        except InputError as error:
            window.controller.problems.report("results", error)

    dialogs.ask_text(window.widget, "Rename the run", run.name, rename)


def _test_on_sealed_set(window: Window, run: Run) -> None:
    """Score the run on the sealed set, after a warning that this is fair only once."""
    text = (
        f"'{run.name}' will be trained on all samples outside the sealed set, and tested on the "
        "sealed set. That score is fair only if you make no further choice after seeing it."
    )
    if n_earlier := window.controller.study.count_sealed_tests(run.job.data.path):
        text = f"The sealed set has been used {counted(n_earlier, 'time')} already. {text}"
    test = partial(window.controller.work.test_sealed, run)
    _confirm(window, "Test on the sealed set?", text, "Test", test)


def _drop_model(window: Window, run: Run) -> None:
    """Delete the run's model, if the user agrees."""
    text = f"The model of '{run.name}' will be deleted. Its results and settings are kept."
    drop = partial(window.controller.study.history.drop_models, [run])
    _confirm(window, "Drop the model?", text, "Drop", drop)


def _drop_other_models(window: Window, run: Run) -> None:
    """Delete the models of all other runs, if the user agrees."""
    history = window.controller.study.history
    other_runs = [other for other in history.runs if other != run]
    text = (
        f"The models of all runs except '{run.name}' will be deleted. "
        "Their results and settings are kept."
    )
    drop = partial(history.drop_models, other_runs)
    _confirm(window, "Drop the other models?", text, "Drop", drop)


def _delete(window: Window, run: Run) -> None:
    """Delete the run, if the user agrees."""
    text = f"The run '{run.name}' will be deleted, with its results and model."
    delete = partial(window.controller.study.history.delete, run)
    _confirm(window, "Delete the run?", text, "Delete", delete)


HISTORY = {
    "rename": Command(
        "Re&name…",
        "Give this run a name.",
        on_shown_run(_rename),
        shortcut="F2",
        requires=(needs.shown_run,),
    ),
    "restore": Command(
        "&Restore Its Settings",
        "Go back to the settings, regions, data and split of this run.",
        on_shown_run(lambda window, run: window.controller.restore_run(run)),
        requires=(needs.shown_run,),
    ),
    "unseal": Command(
        "&Test on the Sealed Set…",
        "Get this run's final score, on samples that played no part in your choices.",
        on_shown_run(_test_on_sealed_set),
        requires=(needs.shown_run, needs.no_training_under_way, needs.sealed_set),
    ),
    "drop": Command(
        "Drop Its &Model…",
        "Delete this run's model to make the study smaller. Its results are kept.",
        on_shown_run(_drop_model),
        requires=(needs.shown_run, needs.kept_model),
        starts_section=True,
    ),
    "drop_others": Command(
        "Drop All &Other Models…",
        "Delete the models of all other runs to make the study smaller. Their results are kept.",
        on_shown_run(_drop_other_models),
        requires=(needs.shown_run,),
    ),
    "delete_run": Command(
        "&Delete…",
        "Delete this run, with its results and model.",
        on_shown_run(_delete),
        requires=(needs.shown_run,),
    ),
}
