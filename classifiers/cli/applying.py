"""The commands that train nothing.

Imports are inside the functions, so that `reml --help` is instant.
"""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from classifiers.cli.options import (
    AsJson,
    Boxes,
    Positive,
    Threshold,
    data_options,
    option,
    sharing,
)
from classifiers.cli.output_files import require_place
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.writing import require_not_an_input

if TYPE_CHECKING:
    from classifiers.core.model import Model
    from classifiers.io.options import Offers
    from classifiers.io.source import DataSource

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL.reml", help="A saved model.")]


@sharing(source=data_options)
def inspect(source: "DataSource | None", as_json: AsJson = False) -> None:
    """Show the variables, samples and classes that DATA holds."""
    from classifiers.cli import printing

    offers: Offers = {}
    with printing.progress_bar(), progress.watch(offers.update), progress.stage("Reading"):
        dataset = _required(source).load()
    printing.show_data(dataset, offers, as_json)


@sharing(source=data_options)
def predict(
    model: ModelFile,
    source: "DataSource | None",
    boxes: Boxes = None,
    positive: Positive = None,
    threshold: Threshold = None,
    out: Annotated[Path | None, option("Write them to .csv, .xlsx or .mat.", "FILE")] = None,
    as_json: AsJson = False,
) -> None:
    """Classify DATA, labelled or not, with a saved model."""
    from classifiers.cli import printing
    from classifiers.storage.models import open_model

    require_place(out)
    with printing.progress_bar(), progress.stage("Classifying"):
        saved_model = open_model(model).at_threshold(positive, threshold)
        samples = saved_model.read(**_required(source).given())
        _announce_download(saved_model)
        predictions = saved_model.apply(samples, boxes)
    if out is not None:
        from classifiers.io.input_files import input_files
        from classifiers.reporting.table_export import save_tables

        require_not_an_input(out, chain([model], input_files(saved_model.origin)))
        save_tables(predictions, out)
    printing.show_report(predictions, as_json)


def export(
    model: ModelFile,
    onnx: Annotated[Path, option("The file to write.", "FILE")],
    check_on: Annotated[str | None, option("By default, its training data.", "DATA")] = None,
) -> None:
    """Write a saved model as ONNX, checked against ONNX Runtime."""
    from classifiers.cli import printing
    from classifiers.storage.models import open_model
    from classifiers.storage.onnx_export import export_onnx

    require_place(onnx)
    saved_model = open_model(model)
    samples = saved_model.read(check_on) if check_on else None
    require_not_an_input(onnx, [model, *(samples.files if samples else ())])
    with printing.progress_bar():
        _announce_download(saved_model)
        outcome = export_onnx(saved_model, onnx, samples)
    print(f"Wrote {onnx}. {outcome}")


def report(
    study: Annotated[Path, typer.Argument(metavar="STUDY.remlstudy", help="A saved study.")],
    out: Annotated[Path, option("The report, as .html or .pdf.", "FILE")],
) -> None:
    """Write a saved study's report. It needs no data, and trains nothing."""
    from classifiers.cli import printing
    from classifiers.reporting.report import save_report
    from classifiers.storage.study import open_study

    state, store = open_study(study)
    require_not_an_input(out, chain([study], state.input_files()))
    with printing.progress_bar():
        results = {run.name: store.result(run) for run in state.runs}
        save_report(results, out, state.reports)


def _announce_download(model: "Model") -> None:
    """Tell a terminal if this model is about to download the pretrained network's weights."""
    from classifiers.cli import printing
    from classifiers.features import weights

    if model.pipeline.pretrained and not weights.has_weights():
        printing.announce_download()


def _required(source: "DataSource | None") -> "DataSource":
    """Return the source, or raise InputError if DATA was not given."""
    if source is None:
        raise InputError("Give DATA: a file, a folder or example:NAME.")
    return source
