"""What `reml train` and `reml tune` can do with the run once it is trained.

Imports are inside the functions, so that `reml --help` is instant.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from classifiers.cli.options import Positive, Threshold, option
from classifiers.cli.output_files import Outputs, require_place
from classifiers.utils.errors import InputError

if TYPE_CHECKING:
    from classifiers.core.job import Job
    from classifiers.core.result import Result
    from classifiers.core.runner import Fitted
    from classifiers.inspection.evidence import Evidence
    from classifiers.inspection.occlusion import Occlusion
    from classifiers.model_selection.report_protocol import Report
    from classifiers.storage.study_state import Run
    from classifiers.study.study import Study

_SCORED_SETS = ("test", "training", "cross-validated")


@dataclass(frozen=True)
class FollowUp:
    """This holds the options that say how a run is scored, plotted and saved."""

    scored_set: str
    positive: str | None
    threshold: float | None
    learning_curve: bool
    importance: bool
    decision_regions: str | None
    occlusion: str | None
    model_file: Path | None
    refit: bool

    def require_plot_folder(self, outputs: Outputs) -> None:
        """Raise InputError if a figure is asked for, and has nowhere to go."""
        figures = {
            "--learning-curve": self.learning_curve,
            "--importance": self.importance,
            "--decision-regions": self.decision_regions,
            "--occlusion": self.occlusion,
        }
        for flag, is_wanted in figures.items():
            if is_wanted and outputs.plots is None:
                raise InputError(f"{flag} makes a figure. Give --plots DIR too.")

    def with_threshold(self, job: "Job") -> "Job":
        """Return the job with the positive class and the threshold, where they are given."""
        return replace(
            job,
            positive=job.positive if self.positive is None else self.positive,
            threshold=job.threshold if self.threshold is None else self.threshold,
        )

    def carry_out(
        self,
        study: "Study",
        run: "Run",
        reports: dict[str, "Report"],
        outputs: Outputs,
        as_json: bool,
    ) -> None:
        """Save the run's model, print its scores and the reports, and write the files."""
        from classifiers.cli import printing
        from classifiers.storage.models import save_model
        from classifiers.study import operations

        data = study.data.dataset
        store = study.history.store
        assert data is not None
        fitted = operations.reopen(run, data, store)
        with printing.progress_bar():
            if self.model_file is not None:
                model = operations.final_model(run, data, store, everything=self.refit)
                save_model(model, self.model_file)
            result = self._scored(fitted)
        printing.show_result(result, list(reports.values()), as_json)
        outputs.write(result, [result], reports)
        with printing.progress_bar():
            for subject in (*reports.values(), *self._inspections(fitted)):
                outputs.draw(subject)

    def _scored(self, fitted: "Fitted") -> "Result":
        """Return the run's result with the scores of the set that was asked for."""
        from classifiers.model_selection.cross_validation import cross_validated

        if self.scored_set == "training":
            return fitted.result.on_training_part()
        if self.scored_set == "cross-validated":
            return cross_validated(fitted)
        return fitted.result

    def _inspections(self, fitted: "Fitted") -> Iterator[Any]:
        """Yield what each further figure shows."""
        from classifiers.inspection.decision_regions import decision_regions
        from classifiers.inspection.importance import importance
        from classifiers.model_selection.learning_curve import learning_curve

        if self.learning_curve:
            yield learning_curve(fitted)
        if self.importance:
            yield importance(fitted)
        if self.decision_regions:
            columns = [name.strip() for name in self.decision_regions.split(",")]
            yield decision_regions(fitted, columns)
        if self.occlusion:
            yield _occlusion_of(self.occlusion, fitted)


def follow_up_options(
    save: Annotated[Path | None, option("Save the model.", "MODEL.reml")] = None,
    refit: Annotated[
        bool, option("Before saving, train again on all the data.", None, "--refit")
    ] = False,
    part: Annotated[
        str, option("Score this set: test, training or cross-validated.", "PART")
    ] = "test",
    positive: Positive = None,
    threshold: Threshold = None,
    learning_curve: Annotated[
        bool, option("Plot the learning curve.", None, "--learning-curve")
    ] = False,
    importance: Annotated[
        bool, option("Plot each column's importance.", None, "--importance")
    ] = False,
    decision_regions: Annotated[str | None, option("Plot them, on two columns.", "A,B")] = None,
    occlusion: Annotated[
        str | None,
        option("Plot where it looks: a class, all, or a test sample such as '#1'.", "WHAT"),
    ] = None,
) -> FollowUp:
    """Return what is to be done with the run. Raise InputError now if it cannot be."""
    if part not in _SCORED_SETS:
        raise InputError(f"--part takes {', '.join(_SCORED_SETS)}, not '{part}'.")
    if refit and save is None:
        raise InputError("--refit is for the model that is saved. Give --save too.")
    require_place(save)
    return FollowUp(
        scored_set=part,
        positive=positive,
        threshold=threshold,
        learning_curve=learning_curve,
        importance=importance,
        decision_regions=decision_regions,
        occlusion=occlusion,
        model_file=save,
        refit=refit,
    )


def _occlusion_of(what: str, fitted: "Fitted") -> "Occlusion | Evidence":
    """Return the occlusion of a class, of "all", or of a sample such as "#1".

    A class that is itself named so is taken as a class.
    """
    from classifiers.inspection.occlusion import occlusion

    if what not in fitted.result.classes:
        if what == "all":
            return occlusion(fitted)
        if what.startswith("#") and what[1:].isdecimal():
            return occlusion(fitted, sample=int(what[1:]) - 1)
    return occlusion(fitted, [what])
