"""The Export menu."""

from reml_gui.actions import needs
from reml_gui.actions.command import Command, on_shown_run

EXPORT = {
    "export": Command(
        "This &Figure…",
        "Save the figure that is shown, as PNG, SVG or PDF.",
        lambda window: window.exporter.export_figure(),
        shortcut="Ctrl+E",
        requires=(needs.shown_figure,),
    ),
    "export_all": Command(
        "&All Figures…",
        "Save all figures of this run, or of the report in the open tab, in a folder.",
        lambda window: window.exporter.export_all_figures(),
        requires=(needs.figures,),
    ),
    "copy": Command(
        "&Copy Figure",
        "Copy the figure that is shown to the clipboard.",
        lambda window: window.exporter.copy_figure(),
        shortcut="Ctrl+Shift+C",
        requires=(needs.shown_figure,),
    ),
    "look": Command(
        "Figure &Size and Font…",
        "Set how exported figures look.",
        lambda window: window.exporter.choose_figure_style(),
    ),
    "tables": Command(
        "This Tab's &Tables…",
        "Save the tables of the open tab. An Excel or MATLAB file holds all of a run's tables.",
        lambda window: window.exporter.export_tables_of_tab(),
        requires=(needs.tables,),
        starts_section=True,
    ),
    "predictions_table": Command(
        "&Predictions…",
        "Save a table of the true and the predicted class of each sample.",
        lambda window: window.exporter.export_table_of_run("predictions"),
        requires=(needs.shown_run,),
    ),
    "metrics_table": Command(
        "Overall Sc&ores…",
        "Save a table of this run's accuracy and other overall scores.",
        lambda window: window.exporter.export_table_of_run("metrics"),
        requires=(needs.shown_run,),
    ),
    "classes_table": Command(
        "Scores by C&lass…",
        "Save a table of this run's scores for each class.",
        lambda window: window.exporter.export_table_of_run("classes"),
        requires=(needs.shown_run,),
    ),
    "confusion_table": Command(
        "Confusion Matri&x…",
        "Save a table of how often each class was predicted as each class.",
        lambda window: window.exporter.export_table_of_run("confusion"),
        requires=(needs.shown_run,),
    ),
    "report": Command(
        "&Report…",
        "Save a report on all runs, as one web page or PDF.",
        lambda window: window.exporter.export_report(),
        requires=(needs.any_results,),
        starts_section=True,
    ),
    "python": Command(
        "Copy as P&ython",
        "Copy Python code that repeats this run, with the same results.",
        on_shown_run(lambda window, run: window.exporter.copy_python(run)),
        requires=(needs.shown_run,),
    ),
    "command": Command(
        "Copy as Comman&d",
        "Copy a command line that repeats this run, with the same results.",
        on_shown_run(lambda window, run: window.exporter.copy_command(run)),
        requires=(needs.shown_run,),
    ),
    "save_model": Command(
        "Save &Model…",
        "Save this run's model, to predict the classes of new samples later.",
        on_shown_run(lambda window, run: window.exporter.save_model(run)),
        requires=(needs.shown_run, needs.kept_model, needs.no_training_under_way),
        starts_section=True,
    ),
    "refit": Command(
        "Refit on All Data and Sa&ve…",
        "Train this run again on all samples, including the test set, and save that model.",
        on_shown_run(lambda window, run: window.exporter.save_model(run, refit_on_all=True)),
        requires=(needs.shown_run, needs.no_training_under_way),
    ),
    "onnx": Command(
        "Model as O&NNX…",
        "Save this run's model in the ONNX format, which other programs run without this toolbox.",
        on_shown_run(lambda window, run: window.exporter.save_model(run, extension="onnx")),
        requires=(needs.shown_run, needs.kept_model, needs.no_training_under_way),
    ),
}
