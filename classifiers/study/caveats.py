"""Why a job's score may be too good, as only the study's past can tell.

A caveat becomes part of the job, so that it stays with the run in its result, scripts and job file.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from classifiers.core.job import Job
from classifiers.io.source import DataSource
from classifiers.storage.study_state import Drawing, Run
from classifiers.study.drawing import SEVERAL_SPLITS, split_options
from classifiers.study.seals import SealedSet

LEAKING_REGION = (
    "These rectangles were edited from ones proposed on samples that this split tests, which "
    "flatters the score. Delete them, and have them found anew without editing."
)
TUNED_ELSEWHERE = (
    "These settings were tuned on samples that this split tests, which flatters the score. For a "
    "fair one, choose the preset again and press Tune."
)
SEALED_TOO_LATE = (
    "Earlier runs used this data before these samples were sealed. If those runs guided your "
    "choices, that flatters the score. For a fair one, test on new samples."
)
SEALED_SET_REUSED = (
    "The sealed set has been used {n_uses} times now. Only the first score on it is fair: the best "
    "of several is partly luck."
)
_REUSED_PATTERN = re.compile(SEALED_SET_REUSED.format(n_uses=r"(\d+)"))
SEALED_SET_UNCOUNTED = (
    "A score on the sealed set is fair only the first time. To have its uses counted, give every "
    "command the same --keep-split FILE."
)


def with_region_caveat(job: Job, drawing: Drawing | None) -> Job:
    """Return the job, with a caveat if its regions were proposed from labels that it tests."""
    if not job.regions or drawing is None or drawing.proposed_on is None:
        return job
    # Regions are proposed on the first fold's training set, which the other folds test.
    is_other_split = drawing.proposed_on != job.split or _is_dealt_anew(drawing, job.data)
    leaks = is_other_split or bool(job.split.folds)
    return _with_caveat(job, LEAKING_REGION) if leaks else job


def with_tuning_record(job: Job, earlier_jobs: Sequence[Job]) -> Job:
    """Return the job, marked as tuned if its settings are what an earlier search found.

    If that search saw samples that this job tests, the job gets a caveat instead.
    """
    tuned = _last_tuned_alike(job, earlier_jobs)
    if tuned is None:
        return job
    same_samples = tuned.split == job.split and tuned.data.digest == job.data.digest
    if same_samples and tuned.tuned:  # A search of folds has no `tuned`, but settings by fold.
        return replace(job, tuned=tuned.tuned, tuning_trials=tuned.tuning_trials)
    return _with_caveat(job, TUNED_ELSEWHERE)


def with_sealed_set_caveat(job: Job, n_uses: int, *, all_counted: bool) -> Job:
    """Return a job that tests the sealed set, with a caveat unless this is surely its first use.

    `n_uses` includes this one. A job from a file may bring such a caveat already. It ends up with
    one, which has the larger count.
    """
    other_caveats = []
    for caveat in job.caveats:
        if match := _REUSED_PATTERN.fullmatch(caveat):
            n_uses = max(n_uses, int(match[1]))
        elif caveat != SEALED_SET_UNCOUNTED:
            other_caveats.append(caveat)
    job = replace(job, caveats=tuple(other_caveats))
    if n_uses > 1:
        return _with_caveat(job, SEALED_SET_REUSED.format(n_uses=n_uses))
    return job if all_counted else _with_caveat(job, SEALED_SET_UNCOUNTED)


def on_sealed_set(run: Run, sealed_set: SealedSet, earlier_jobs: Sequence[Job]) -> tuple[str, ...]:
    """Return the caveats that hold when a run is tested on the sealed set, but for its reuse.

    A leak stops short of the sealed set only if these very samples were sealed already when the
    regions were proposed, or the settings tuned.
    """
    job = run.job
    drawing = run.drawing
    # A drawing of format version 1 does not say on what data it was proposed. Its caveat stays.
    if job.regions and drawing and drawing.proposed_on and drawing.proposed_in:
        is_on_one_split = drawing.proposed_in != SEVERAL_SPLITS
        if is_on_one_split and sealed_set.was_hidden_from(drawing.proposed_in, drawing.proposed_on):
            job = _without_caveat(job, LEAKING_REGION)
        else:
            job = _with_caveat(job, LEAKING_REGION)

    tuned = _last_tuned_alike(job, earlier_jobs)
    if tuned is not None and sealed_set.was_hidden_from(tuned.data, tuned.split):
        job = _without_caveat(job, TUNED_ELSEWHERE)

    # Many jobs have one split. Earlier sealed tests have a caveat of their own.
    by_split = {(other.data, other.split): other for other in earlier_jobs if not other.split.final}
    if any(sealed_set.was_seen_by(other) for other in by_split.values()):
        job = _with_caveat(job, SEALED_TOO_LATE)
    return job.caveats


def _is_dealt_anew(drawing: Drawing, source: DataSource) -> bool:
    """Return whether equal split settings now give other sides than they did for a drawing."""
    if drawing.proposed_in is None or drawing.proposed_in.digest == source.digest:
        return False
    return replace(drawing.proposed_in, digest=source.digest) != split_options(source)


def _last_tuned_alike(job: Job, earlier_jobs: Sequence[Job]) -> Job | None:
    """Return the last tuned job on this file whose findings are this job's settings."""
    for other in reversed(earlier_jobs):
        if other.model != job.model or other.data.path != job.data.path:
            continue
        if other.split.final:  # It only repeats the settings of the run that it tested.
            continue
        findings = {name: other.parameters[name] for name in other.tuned}
        if other.by_fold:
            findings |= other.by_fold[0]
        if findings and all(job.parameters.get(name) == findings[name] for name in findings):
            return other
    return None


def _with_caveat(job: Job, caveat: str) -> Job:
    return job if caveat in job.caveats else replace(job, caveats=(*job.caveats, caveat))


def _without_caveat(job: Job, caveat: str) -> Job:
    return replace(job, caveats=tuple(other for other in job.caveats if other != caveat))
