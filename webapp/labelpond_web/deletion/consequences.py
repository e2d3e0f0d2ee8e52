"""What a deletion takes along, and what it leaves, in the words of its confirmation."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import QuerySet

from labelpond_web.comparisons.models import Sweep
from labelpond_web.datasets.models import Case, Dataset, Version
from labelpond_web.datasets.patients import cases_of_patient
from labelpond_web.deletion import bins
from labelpond_web.projects.models import Project
from labelpond_web.results.models import CaseResult
from labelpond_web.results.segmentation.erasure import runs_erased_with
from labelpond_web.reviews.models import Comment, Review, SignOff, Verdict
from labelpond_web.runs.models import Run
from labelpond_web.viewer.models import MaskEdit
from labelpond_web.watching.models import Watch

NAMES_SHOWN = 10


@dataclass(frozen=True)
class Consequences:
    going: list[str]
    staying: list[str] = field(default_factory=list)


def of_deleting(thing: bins.Deletable) -> Consequences:
    if isinstance(thing, Dataset):
        return _of_dataset(thing)
    if isinstance(thing, Sweep):
        trials = Run.objects.filter(trial__sweep=thing)
        runs, starred = trials.filter(is_starred=False), trials.filter(is_starred=True)
        going = _counted(runs.count(), "run") + _work_on(runs) + _mended_in(runs)
        going += _watches_using(runs)
        return Consequences(going, _named(starred, "starred run") + _derived_from(runs))
    runs = Run.objects.filter(pk=thing.pk)
    results = "Its results and its model" if thing.model else "Its results"
    going = [results, *_work_on(runs), *_mended_in(runs), *_watches_using(runs)]
    return Consequences(going, _derived_from(runs))


def of_deleting_project(project: Project) -> Consequences:
    datasets = _named(project.datasets.imported(), "dataset")
    runs = Run.objects.filter(dataset__project=project, dataset__in_bin_until=None)
    going = datasets + _counted(runs.count(), "run") + _work_on(runs)
    going += _counted(len(bins.entries(project)), "item", " in the bin")
    return Consequences([*going, "Its members’ roles and its activity log"])


def of_deleting_cases(cases: QuerySet[Case]) -> Consequences:
    versions = list(Version.objects.filter(references__case__in=cases).distinct())
    erased = runs_erased_with(versions)
    results = CaseResult.objects.filter(reference__case__in=cases).exclude(run__in=erased)
    going = _named(sorted(set(cases.values_list("name", flat=True))), "case")
    going += ["Their scans, masks and report lines, in every version"]
    going += _counted(results.count(), "result", " for them, with any comments and verdicts")
    going += _counted(MaskEdit.objects.filter(reference__case__in=cases).count(), "mended mask")
    going += _named(erased, "run", " with a model or unfinished work, or derived from such a run")
    going += _work_on(Run.with_binned.filter(pk__in=[run.pk for run in erased]))
    others = cases_of_patient(cases[0]).exclude(pk__in=cases).values_list("name", flat=True)
    staying = _named(sorted(set(others)), "other visit", " of this patient")
    return Consequences(going, [*staying, "The other runs, whose summaries are computed again"])


def _of_dataset(dataset: Dataset) -> Consequences:
    runs = dataset.runs.all()
    going = [f"Its {dataset.kind}"]
    going += _counted(dataset.versions.count(), "version", " of its labels or masks")
    going += _counted(runs.count(), "run") + _named(runs.filter(is_starred=True), "starred run")
    going += _counted(dataset.sweeps.count(), "sweep") + _work_on(runs)
    edits = MaskEdit.objects.filter(reference__case__dataset=dataset)
    going += _counted(edits.count(), "mended mask")
    unfinished = dataset.imports.pending().count() + dataset.uploads.filter(imported=None).count()
    going += _counted(unfinished, "unfinished upload", ", which the bin does not keep")
    going += _watches_using(runs)
    return Consequences(going, _derived_from(runs))


def _work_on(runs: QuerySet[Run]) -> list[str]:
    """List what people have added to these runs."""
    verdicts = Verdict.objects.filter(item__review__run__in=runs).exclude(decided=None)
    return [
        *_counted(Review.objects.filter(run__in=runs).count(), "review"),
        *_counted(verdicts.count(), "verdict"),
        *_counted(Comment.objects.filter(run__in=runs).count(), "comment"),
        *_counted(SignOff.objects.filter(run__in=runs).count(), "sign-off"),
    ]


def _mended_in(runs: QuerySet[Run]) -> list[str]:
    return _counted(MaskEdit.objects.filter(result__run__in=runs).count(), "mended mask")


def _watches_using(runs: QuerySet[Run]) -> list[str]:
    watches = Watch.objects.filter(source__in=runs, dataset__in_bin_until=None)
    return [
        f"The model that is applied to new files in the watched folder of “{watch.dataset}”"
        for watch in watches.select_related("dataset")
    ]


def _derived_from(runs: QuerySet[Run]) -> list[str]:
    derived = Run.objects.filter(source__in=runs, dataset__in_bin_until=None)
    return _named(derived.exclude(pk__in=runs), "derived run")


def _counted(count: int, noun: str, rest: str = "") -> list[str]:
    """Return one line, or none if the count is zero."""
    plural = "" if count == 1 else "s"
    return [f"{count:,} {noun}{plural}{rest}"] if count else []


def _named(things: Iterable[object], noun: str, rest: str = "") -> list[str]:
    names = [f"“{thing}”" for thing in things]
    more = ", …" if len(names) > NAMES_SHOWN else ""
    return _counted(len(names), noun, f"{rest}: {', '.join(names[:NAMES_SHOWN])}{more}")
