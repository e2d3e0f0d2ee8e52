"""What a finished segmentation run's pages show, worked out once and not for each request."""

from datetime import datetime
from functools import cached_property, lru_cache

from django.urls import reverse
from pydantic import BaseModel

from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.scoring import IN_PIXELS
from labelpond.segmentation.summary import Summary, summarise
from labelpond_web.results.models import RunDigest
from labelpond_web.results.notes import case_notes
from labelpond_web.runs.models import Run

CURVES = ("bin_centres", "density", "class_densities", "sfla_trace", "em_trace")


class Digest(BaseModel):
    """It is shared between requests, so nothing in it may be changed."""

    outcomes: dict[int, CaseOutcome]  # by the id of their references, and without their curves
    summaries: dict[str, dict[str, Summary]]

    @classmethod
    def of(cls, outcomes: dict[int, CaseOutcome]) -> "Digest":
        brief = {pk: _without_curves(outcomes[pk]) for pk in sorted(outcomes)}
        return cls(outcomes=brief, summaries=summarise(brief.values()))

    @property
    def means(self) -> dict[str, float]:
        """Return the mean of each metric in the headline region."""
        headline = next(iter(self.summaries.values()), {})
        return {key: summary.mean for key, summary in headline.items()}

    def save(self, run: Run) -> None:
        RunDigest.objects.update_or_create(
            run=run, defaults={"digest_json": self.model_dump_json()}
        )


class RunCases:
    """A digest, with the orders and counts that pages take from it."""

    def __init__(self, digest: Digest, result_ids: dict[int, int]) -> None:
        self.summaries, self.outcomes = digest.summaries, list(digest.outcomes.values())
        self.ids = {each.case: result_ids[pk] for pk, each in digest.outcomes.items()}
        before, after = reverse("case-result", args=[0]).rsplit("0", 1)  # `reverse` is slow
        self.urls = {name: f"{before}{pk}{after}" for name, pk in self.ids.items()}
        self.failures = [each for each in self.outcomes if each.error]
        self.has_masks = len(self.failures) < len(self.outcomes)
        self.folds = len({each.fold for each in self.outcomes} - {None})
        self.in_pixels = sum(IN_PIXELS in each.notes for each in self.outcomes)
        self.notes = case_notes(each.notes for each in self.outcomes)

    @cached_property
    def least_confident_first(self) -> list[CaseOutcome]:
        """Return the cases that have a mask, the least confident first."""
        return sorted((each for each in self.outcomes if not each.error), key=lambda o: o.trust)


def outcomes_of(run: Run) -> dict[int, CaseOutcome]:
    """Read each case's outcome, by the id of its reference."""
    results = run.cases.select_related("reference__case").iterator()
    return {
        each.reference_id: _without_curves(each.outcome).model_copy(update={"case": str(each)})
        for each in results
    }


def cases_of(run: Run) -> RunCases:
    return _cases_of(run, run.job.finished, run.cases.count())


@lru_cache(maxsize=8)
def _cases_of(run: Run, finished: datetime, count: int) -> RunCases:
    """Read the cases once.

    `finished` and `count` are in the key because a retry changes the one, and deleting a patient
    the other.
    """
    stored = RunDigest.objects.filter(run=run).first()  # earlier releases stored none
    digest = (
        Digest.model_validate_json(stored.digest_json) if stored else Digest.of(outcomes_of(run))
    )
    return RunCases(digest, dict(run.cases.values_list("reference_id", "pk")))


def _without_curves(outcome: CaseOutcome) -> CaseOutcome:
    fit = outcome.fit and outcome.fit.model_copy(update={name: [] for name in CURVES})
    return outcome.model_copy(update={"fit": fit})
