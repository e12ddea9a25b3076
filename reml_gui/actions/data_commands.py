"""The Data menu."""

from reml_gui.actions import needs
from reml_gui.actions.command import Command, StandardKey
from reml_gui.widgets.checklists import edit_classes, edit_columns

DATA = {
    "columns": Command(
        "C&olumns…",
        "Choose which columns are used as features.",
        lambda window: edit_columns(window.widget, window.controller.data),
        requires=(needs.columns,),
    ),
    "classes": Command(
        "C&lasses…",
        "Rename classes, or leave some out.",
        lambda window: edit_classes(window.widget, window.controller.data),
        requires=(needs.classes,),
    ),
    "reload": Command(
        "&Reload",
        "Read the data again, with any changes to its files. The runs are kept, and each sample "
        "stays in its training or test set.",
        lambda window: window.controller.data.reload(),
        shortcut=StandardKey.Refresh,
        requires=(needs.open_data,),
    ),
    "cancel": Command(
        "&Cancel Reading",
        "Stop reading, and keep the data that was open before.",
        lambda window: window.controller.data.cancel(),
        requires=(needs.reading_under_way,),
    ),
    "locate": Command(
        "Locate the &Data…",
        "Choose the file or folder where the study's data is now.",
        lambda window: window.files.locate_data(),
        requires=(needs.missing_data,),
        starts_section=True,
    ),
    "accept_data": Command(
        "&Use the Data as It Is",
        "Go on with the changed data. Earlier runs will not be ranked with new ones.",
        lambda window: window.controller.data.reload(),
        requires=(needs.changed_data,),
    ),
}
