"""The dialogs on the pretrained network: getting its weights, and clearing its cached features."""

from functools import partial

from classifiers.features import weights
from classifiers.utils import computed
from classifiers.utils.errors import InputError
from classifiers.utils.memory import readable_size
from reml_gui.actions.window_interface import Window
from reml_gui.state.weights import WeightsRequest
from reml_gui.widgets import dialogs

_ABOUT_THE_NETWORK = (
    f"It is {weights.TITLE} ({weights.CREDIT}): {weights.DOWNLOAD.megabytes} MB, downloaded once, "
    f"under the {weights.LICENCE} licence. It runs here, so no image leaves this computer."
)


def ask_for_weights(window: Window, request: WeightsRequest | None = None) -> None:
    """Ask where to get the weights from, for the work that waits for them, if there is any."""
    work = window.controller.work
    fetch = partial(work.fetch_weights, request)
    folder_title = f"Choose the folder that holds {weights.FILE_NAME}"
    answers = {
        "Download": partial(fetch, None),
        "I Have the File…": partial(window.files.choose, folder_title, fetch, folder=True),
    }
    if request is not None and request.can_use_pixels:
        answers["Train on Pixels"] = partial(work.go_on_without_weights, request)
    text = f"{_reason(request)}\n\n{_ABOUT_THE_NETWORK}"
    title = "Get the pretrained network?"
    dialogs.ask(window.widget, title, text, {**answers, "Cancel": lambda: None})


def _reason(request: WeightsRequest | None) -> str:
    """Return the sentence that says why the user is asked."""
    if weights.has_weights():
        return "The pretrained network is on this computer. Get it again only if it is damaged."
    if request is None or request.can_use_pixels:
        return (
            "On photographs, the features of a pretrained network are usually far more accurate "
            "than pixels. That network is not on this computer yet."
        )
    return "This needs the pretrained network, which is not on this computer yet."


def show_feature_cache(window: Window) -> None:
    """Show the cache's size and limit, and offer to clear it."""
    controller = window.controller
    try:
        limit = readable_size(computed.size_limit())
    except InputError as error:
        controller.problems.report("train", error)
        return
    size = readable_size(computed.size())
    text = (
        f"The feature cache takes {size}. Its limit is {limit}, past which it drops what has gone "
        "unused the longest.\n\nIt keeps each image's pretrained features and the faces found in "
        "it, so that they are computed only once. Clearing it loses no run, model or image."
    )
    answers: dialogs.Answers = {"Clear": controller.clear_feature_cache, "Close": lambda: None}
    dialogs.ask(window.widget, "Feature cache", text, answers, default="Close")
