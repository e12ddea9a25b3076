"""The Run menu."""

from reml_gui.actions import needs, pretrained
from reml_gui.actions.command import Command
from reml_gui.actions.window_interface import Window
from reml_gui.widgets.execution_dialog import ExecutionDialog


def _choose_execution(window: Window) -> None:
    controller = window.controller
    ExecutionDialog(window.widget, controller.execution, controller.choose_execution).open()


RUN = {
    "train": Command(
        "&Train",
        "Train the chosen classifier, and test it.",
        lambda window: window.start_work(window.controller.work.train),
        shortcut="Ctrl+R",
        requires=(needs.ready_to_train,),
    ),
    "compare": Command(
        "&Compare All",
        "Train and test every classifier that suits the data, the quickest first.",
        lambda window: window.start_work(window.controller.work.compare_all),
        shortcut="Ctrl+Shift+R",
        requires=(needs.ready_to_train,),
    ),
    "tune": Command(
        "T&une",
        "Search for better parameters, using only the training set. Those that you typed are kept.",
        lambda window: window.start_work(window.controller.work.tune),
        shortcut="Ctrl+T",
        requires=(needs.ready_to_train,),
    ),
    "region_test": Command(
        "Did It &Help?",
        "Train without the region, with it, and with one of the same size elsewhere, five times "
        "each, and compare the scores.",
        lambda window: window.start_work(window.controller.work.test_region),
        requires=(needs.ready_to_train, needs.images, needs.region),
    ),
    "reproduce": Command(
        "Reproduce the &Paper…",
        "Run the paper's comparison on whichever of MNIST, ORL and NORB you have in a folder.",
        lambda window: window.files.choose_reproduction(),
        requires=(needs.no_training_under_way,),
    ),
    "place": Command(
        "&Where to Run…",
        "Choose whether to train on the processor or a GPU, and on a cluster if you have one.",
        _choose_execution,
    ),
    "weights": Command(
        "&Get the Pretrained Network…",
        "Download the network that gives features of photographs, or take it from a folder.",
        pretrained.ask_for_weights,
        requires=(needs.no_training_under_way,),
        starts_section=True,
    ),
    "feature_cache": Command(
        "&Feature Cache…",
        "See how much space the features that were computed from images take, and clear them.",
        pretrained.show_feature_cache,
        requires=(needs.no_training_under_way,),
    ),
    "stop": Command(
        "&Stop",
        "Stop the work at once. Tuning keeps the best parameters that it has found so far.",
        lambda window: window.controller.work.stop(),
        shortcut="Ctrl+.",
        requires=(needs.work_under_way,),
        starts_section=True,
    ),
}
