"""The Edit menu, whose commands change the regions."""

from reml_gui.actions import needs
from reml_gui.actions.command import Command, StandardKey
from reml_gui.actions.window_interface import Window


def _import_boxes(window: Window) -> None:
    window.files.choose("Import boxes", window.controller.finding.import_boxes)


EDIT = {
    "undo": Command(
        "&Undo",
        "Undo the last change to the regions.",
        lambda window: window.controller.regions.step(-1),
        shortcut=StandardKey.Undo,
        requires=(needs.images, needs.change_to_undo),
    ),
    "redo": Command(
        "&Redo",
        "Redo the last change to the regions that you undid.",
        lambda window: window.controller.regions.step(1),
        shortcut=StandardKey.Redo,
        requires=(needs.images, needs.change_to_redo),
    ),
    "centre": Command(
        "&Centre Region",
        "Add a region in the middle, half as wide and half as high as the image.",
        lambda window: window.controller.regions.add_centre(),
        requires=(needs.images,),
    ),
    "add": Command(
        "&Add Region",
        "Add a region. Then move and resize it with the keys, or type its position and size.",
        lambda window: window.controller.regions.add_next(),
        requires=(needs.images,),
    ),
    "auto": Command(
        "Find Where Classes Di&ffer",
        "Propose rectangles where the classes differ most, judging by the training set.",
        lambda window: window.controller.regions.add_finder("auto"),
        requires=(needs.images,),
    ),
    "saliency": Command(
        "Find the &Object",
        "Add a region that moves to whatever stands out in each image.",
        lambda window: window.controller.regions.add_finder("saliency"),
        requires=(needs.images,),
    ),
    "face": Command(
        "Find Eyes, &Nose and Mouth",
        "Detect the eyes, nose and mouth in each image, and use them as regions.",
        lambda window: window.controller.regions.add_finder("face"),
        requires=(needs.images,),
    ),
    "boxes": Command(
        "&Import Boxes…",
        "Read a table that gives a box for each image, in the columns file, x, y, w and h.",
        _import_boxes,
        requires=(needs.images,),
    ),
    "delete": Command(
        "&Delete Region",
        "Remove the selected region.",
        lambda window: window.controller.regions.delete(),
        requires=(needs.region_to_delete,),
    ),
}
