"""What `reml train` and `reml tune` can do with the model once it is trained."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from classifiers.cli.options import Positive, Threshold, option
from classifiers.cli.output_files import Outputs, require_place
from classifiers.utils.errors import InputError

if TYPE_CHECKING:
    from classifiers.core.job import Job
    from classifiers.core.runner import Fitted

_PARTS = ("test", "training", "cross-validated")


@dataclass(frozen=True)
class Questions:
    part: str
    positive: str | None
    threshold: float | None
    plotted: dict[str, Any]  # For each figure asked for, its option's value.
    save: Path | None
    refit: bool

    def check(self, outputs: Outputs) -> None:
        if self.plotted and outputs.plots is None:
            raise InputError(f"--{next(iter(self.plotted))} makes a figure. Give --plots DIR too.")

    def with_threshold(self, job: "Job") -> "Job":
        """Return the job with the positive class and the threshold, where they are given."""
        return replace(
            job,
            positive=job.positive if self.positive is None else self.positive,
            threshold=job.threshold if self.threshold is None else self.threshold,
        )

    def answer(self, fitted: "Fitted", outputs: Outputs, as_json: bool, **reports: Any) -> None:
        from classifiers.cli import printing
        from classifiers.model_selection.cross_validation import cross_validated

        with printing.progress_bar():
            self._save(fitted)
            result = fitted.result
            if self.part != "test":
                result = (
                    result.on_training_part()
                    if self.part == "training"
                    else cross_validated(fitted)
                )
        printing.show_result(result, as_json, *reports.values())
        outputs.write(result, [result], reports)
        with printing.progress_bar():
            for subject in (
                *reports.values(),
                *(_ask(fitted, *pair) for pair in self.plotted.items()),
            ):
                outputs.draw(subject)

    def _save(self, fitted: "Fitted") -> None:
        if self.save is not None:
            from classifiers.core.model import refit
            from classifiers.storage.models import save_model

            save_model(refit(fitted.result.job, fitted.data) if self.refit else fitted, self.save)


def question_options(
    save: Annotated[Path | None, option("Save the model.", "MODEL.reml")] = None,
    refit: Annotated[
        bool, option("Before saving, train again on all the data.", None, "--refit")
    ] = False,
    part: Annotated[
        str, option("Score this part: test, training or cross-validated.", "PART")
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
) -> Questions:
    if part not in _PARTS:
        raise InputError(f"--part takes {', '.join(_PARTS)}, not '{part}'.")
    if refit and save is None:
        raise InputError("--refit is for the model that is saved. Give --save too.")
    require_place(save)
    asked = {
        "learning-curve": learning_curve,
        "importance": importance,
        "decision-regions": decision_regions,
        "occlusion": occlusion,
    }
    return Questions(part, positive, threshold, {k: v for k, v in asked.items() if v}, save, refit)


def _ask(fitted: "Fitted", figure: str, value: Any) -> Any:
    from classifiers.inspection.decision_regions import decision_regions
    from classifiers.inspection.importance import importance
    from classifiers.inspection.occlusion import occlusion
    from classifiers.model_selection.learning_curve import learning_curve

    if figure == "decision-regions":
        return decision_regions(fitted, [name.strip() for name in value.split(",")])
    if figure != "occlusion":
        return (importance if figure == "importance" else learning_curve)(fitted)
    if value not in fitted.result.classes and value[0] == "#" and value[1:].isdecimal():
        return occlusion(fitted, sample=int(value[1:]) - 1)
    return occlusion(
        fitted, [] if value == "all" and value not in fitted.result.classes else [value]
    )
