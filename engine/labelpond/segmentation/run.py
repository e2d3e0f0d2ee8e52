"""Whole runs on this machine's cores, for the command line and notebooks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from labelpond.errors import InputError, Problem
from labelpond.parallel import map_on_cores
from labelpond.progress import Stages, unwatched
from labelpond.segmentation.lesions.visits import successive_visits
from labelpond.segmentation.methods.base import Segmenter
from labelpond.segmentation.models import load_model
from labelpond.segmentation.outcome import CaseOutcome, VisitChange
from labelpond.segmentation.pipeline import SegmentedCase, change_between, failed_case, run_case
from labelpond.segmentation.reading import CaseFiles
from labelpond.segmentation.schema import UNSTATED, LabelSchema
from labelpond.segmentation.scoring import Scoring
from labelpond.segmentation.training.learner import FittedModel, Learner
from labelpond.segmentation.training.plan import TrainingPlan, examples_name, model_name

MASKS, PROBABILITIES = "masks", "probabilities"


@dataclass(frozen=True)
class TrainingResult:
    model: FittedModel  # on all the labelled cases
    left_out: list[Problem]  # those that could not be learnt from


def segment_cases(
    cases: Sequence[CaseFiles],
    method: Segmenter,
    out: Path,
    seed: int = 0,
    schema: LabelSchema = UNSTATED,
    stages: Stages = unwatched,
) -> list[CaseOutcome]:
    """Write each case's mask and probability map under `out`. `schema` is the references'."""
    work = partial(_segment, method=method, out=out, seed=seed, schema=schema)
    outcomes = list(map_on_cores(work, cases, stages("Segmenting")))
    return _with_changes(cases, outcomes, out, Scoring.of(method, schema), stages)


def train(
    cases: Sequence[CaseFiles], method: Learner, seed: int = 0, stages: Stages = unwatched
) -> TrainingResult:
    """Learn from the cases that have masks."""
    training = TrainingPlan.plan(method, cases, seed, validate=False)
    with TemporaryDirectory() as name:
        left_out = _prepare_all(training, cases, Path(name), stages)
        return TrainingResult(training.fit(None, Path(name), stages("Fitting")), left_out)


def cross_validate(
    cases: Sequence[CaseFiles],
    method: Learner,
    out: Path,
    seed: int = 0,
    schema: LabelSchema = UNSTATED,
    stages: Stages = unwatched,
) -> tuple[list[CaseOutcome], TrainingResult]:
    """Segment each case with a model that has seen no mask of that patient."""
    training = TrainingPlan.plan(method, cases, seed)
    with TemporaryDirectory() as name:
        folder = Path(name)
        left_out = _prepare_all(training, cases, folder, stages)
        list(map_on_cores(partial(_fit, training, folder), training.fits, stages("Fitting")))
        work = partial(_segment_held_out, folder=folder, out=out, seed=seed, schema=schema)
        pairs = [(case, training.folds.get(place)) for place, case in enumerate(cases)]
        outcomes = list(map_on_cores(work, pairs, stages("Segmenting")))
        model = load_model(folder / model_name(None))
    outcomes = _with_changes(cases, outcomes, out, Scoring.of(model, schema), stages)
    return outcomes, TrainingResult(model, left_out)


def _with_changes(
    cases: Sequence[CaseFiles],
    outcomes: list[CaseOutcome],
    out: Path,
    scoring: Scoring,
    stages: Stages,
) -> list[CaseOutcome]:
    """Add to each outcome how it differs from its patient's previous visit, if there is one."""
    if not (names := successive_visits(outcomes)):
        return outcomes
    segmented = {
        files.name: SegmentedCase(
            files, outcome.main_contrast, out / MASKS / f"{files.name}.nii.gz", scoring
        )
        for files, outcome in zip(cases, outcomes, strict=True)
    }
    pairs = [(segmented[earlier], segmented[later]) for earlier, later in names]
    found = map_on_cores(_compare, pairs, stages("Comparing visits"))
    changes = {later: change for (_, later), change in zip(names, found, strict=True)}
    return [each.model_copy(update={"change": changes.get(each.case)}) for each in outcomes]


def _compare(pair: tuple[SegmentedCase, SegmentedCase]) -> VisitChange:
    return change_between(*pair)


def _prepare_all(
    training: TrainingPlan, cases: Sequence[CaseFiles], folder: Path, stages: Stages
) -> list[Problem]:
    pairs = [(place, cases[place]) for place in training.folds]
    results = map_on_cores(partial(_prepare, training, folder), pairs, stages("Reading examples"))
    problems = [problem for problem in results if problem]
    if len(problems) == len(pairs):
        raise InputError(f"No case could be learnt from. {problems[0].path}: {problems[0].reason}")
    return problems


def _prepare(training: TrainingPlan, folder: Path, pair: tuple[int, CaseFiles]) -> Problem | None:
    place, files = pair
    try:
        training.prepare(files, folder / examples_name(place), _preparation_path(folder, files))
    except Exception as error:
        return Problem(files.name, f"Left out of training. {_reason(error)}")
    return None


def _fit(training: TrainingPlan, folder: Path, fold: int | None) -> None:
    training.fit(fold, folder).save(folder / model_name(fold))


def _segment_held_out(
    pair: tuple[CaseFiles, int | None], folder: Path, out: Path, seed: int, schema: LabelSchema
) -> CaseOutcome:
    files, fold = pair
    model = load_model(folder / model_name(fold))
    outcome = _segment(files, model, out, seed, schema, _preparation_path(folder, files))
    return outcome.model_copy(update={"fold": fold})


def _preparation_path(folder: Path, files: CaseFiles) -> Path:
    return folder / f"{files.name}.preparation"


def _segment(
    files: CaseFiles,
    method: Segmenter,
    out: Path,
    seed: int,
    schema: LabelSchema,
    preparation_path: Path | None = None,
) -> CaseOutcome:
    mask, probability = (out / kind / f"{files.name}.nii.gz" for kind in (MASKS, PROBABILITIES))
    for stale in (mask, probability):  # an earlier run's would pass for this one's
        stale.unlink(missing_ok=True)
    scoring = Scoring.of(method, schema)
    try:
        return run_case(
            files,
            method,
            seed,
            mask,
            probability_path=probability,
            preparation_path=preparation_path,
            scoring=scoring,
        )
    except Exception as error:  # one case's crash must not sink the others
        return failed_case(files, method, _reason(error), scoring)


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
