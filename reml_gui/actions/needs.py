"""What commands need in order to be enabled.

Each function returns "" if the need is met. Otherwise it returns the reason, which becomes the
tooltip of the disabled command.
"""

from reml_gui.actions.window_interface import Window


def open_data(window: Window) -> str:
    """Require data that has been read."""
    return "" if window.controller.data.loaded else "Open data first."


def columns(window: Window) -> str:
    """Require a table, whose columns can be chosen."""
    return "" if "columns" in window.controller.data.offers else "Open a table first."


def classes(window: Window) -> str:
    """Require data whose classes can be edited."""
    return "" if "classes" in window.controller.data.offers else "Open data first."


def reading_under_way(window: Window) -> str:
    """Require that data is being read."""
    return "No data is being read." if window.controller.data.progress is None else ""


def missing_data(window: Window) -> str:
    """Require a study whose data was not found."""
    if window.controller.data.is_lost:
        return ""
    return "This is only needed if a study's data has been moved or renamed."


def changed_data(window: Window) -> str:
    """Require a study whose data differs from what it was saved with."""
    if window.controller.data.has_changed:
        return ""
    return "This is only needed if a study's data has changed since the study was saved."


def no_saving_under_way(window: Window) -> str:
    """Require that the study is not being written."""
    return "Wait until the study has been saved." if window.controller.document.saving else ""


def images(window: Window) -> str:
    """Require that the open data consists of images."""
    return "" if window.controller.regions.shape else "This works only on images. Open some first."


def region(window: Window) -> str:
    """Require at least one region."""
    return "" if window.controller.regions.specs else "Draw a region first."


def region_to_delete(window: Window) -> str:
    """Require at least one region, without the advice to draw one."""
    return "" if window.controller.regions.specs else "There is no region to delete."


def change_to_undo(window: Window) -> str:
    """Require an earlier state of the regions."""
    return "" if window.controller.regions.can_step(-1) else "There is nothing to undo."


def change_to_redo(window: Window) -> str:
    """Require a change to the regions that was undone."""
    return "" if window.controller.regions.can_step(1) else "There is nothing to redo."


def ready_to_train(window: Window) -> str:
    """Require that training could start now."""
    return window.controller.work.obstacle()


def no_training_under_way(window: Window) -> str:
    """Require that the training process is free."""
    return "Wait until training ends, or press Stop." if window.controller.work.training else ""


def work_under_way(window: Window) -> str:
    """Require work that can be stopped."""
    return "" if window.controller.work.busy else "Nothing is running."


def any_results(window: Window) -> str:
    """Require at least one run or report in the study."""
    history = window.controller.study.history
    return "" if history.runs or history.reports else "Train a classifier first."


def shown_run(window: Window) -> str:
    """Require that Results shows a run."""
    if window.results.run is None:
        return "Train a classifier, or choose a run in Results, first."
    return ""


def kept_model(window: Window) -> str:
    """Require that the shown run, if there is one, still has its model."""
    run = window.results.run
    if run is not None and not run.has_model:
        return "This run's model was dropped. Restore its settings, and train again."
    return ""


def sealed_set(window: Window) -> str:
    """Require that the shown run held a sealed set back, and is not itself the test on it."""
    run = window.results.run
    if run is None or not run.job.split.sealed:
        return "This run has no sealed set. Seal a final test set in Load Data, and train again."
    if run.job.split.final:
        return "This run is already the test on the sealed set."
    return ""


def shown_figure(window: Window) -> str:
    """Require that the open tab of Results shows a figure."""
    return "" if window.results.figure() else "Train, then open a tab of Results with a figure."


def figures(window: Window) -> str:
    """Require that the subject of the open tab has figures."""
    if getattr(window.results.subject(), "figures", ()):
        return ""
    return "There are no figures here. Train a classifier, or open another tab of Results."


def tables(window: Window) -> str:
    """Require that the open tab has a subject, whose tables can be exported."""
    if window.results.subject() is None:
        return "There are no tables here. Train a classifier, or open another tab of Results."
    return ""
