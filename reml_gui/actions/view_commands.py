"""The View menu."""

from reml_gui.actions import needs
from reml_gui.actions.command import Command, StandardKey

_ZOOM_STEP = 1.5

VIEW = {
    "enlarge_samples": Command(
        "Enlarge &Samples",
        "Let the samples fill the right side of the window.",
        lambda window: window.enlarge("enlarge_samples"),
        shortcut="Ctrl+1",
        checkable=True,
    ),
    "enlarge_results": Command(
        "Enlarge &Results",
        "Let the results fill the right side of the window.",
        lambda window: window.enlarge("enlarge_results"),
        shortcut="Ctrl+2",
        checkable=True,
    ),
    "zoom_in": Command(
        "Zoom &In",
        "Show the image larger.",
        lambda window: window.zoom_image(_ZOOM_STEP),
        shortcut=StandardKey.ZoomIn,
        requires=(needs.images,),
    ),
    "zoom_out": Command(
        "Zoom &Out",
        "Show the image smaller.",
        lambda window: window.zoom_image(1 / _ZOOM_STEP),
        shortcut=StandardKey.ZoomOut,
        requires=(needs.images,),
    ),
    "zoom_fit": Command(
        "&Fit Image",
        "Show the whole image.",
        lambda window: window.fit_image(),
        shortcut="Ctrl+0",
        requires=(needs.images,),
    ),
}
