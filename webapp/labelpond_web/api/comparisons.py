"""Whether runs really differ."""

from typing import Any

from ninja import Query, Router, Schema
from pydantic import Field

from labelpond.comparison import Difference
from labelpond_web.api.runs import RunOut
from labelpond_web.api.schemas import Metrics
from labelpond_web.comparisons.comparison import MOST_RUNS, compare
from labelpond_web.comparisons.services import rescoring
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.runs.models import Run

router = Router()


class Runs(Schema):
    run: list[int] = Field(max_length=MOST_RUNS, description="Their ids, the baseline first.")


class ComparisonOut(Schema):
    measure: str
    region: str = Field(description="Of scans: the one that the measure is for.")
    verdict: str
    notes: list[str]
    differences: dict[int, Difference] = Field(description="From the baseline, by run.")
    values: dict[int, Metrics] = Field(description="By run, then by concept or case.")
    waiting_for_job: int | None = Field(description="If set, ask again once this job is done.")


@router.get("/comparison", response=ComparisonOut)
def compare_runs(request: Request, chosen: Query[Runs], measure: str = "") -> Any:
    """Compare runs. Those that were scored on different data are refused: rescore them first."""
    found = compare([reach(request.user, Run, pk=pk) for pk in chosen.run], measure=measure)
    title, region = found.measure.mean.title, found.measure.region
    if all(each.region == region for each in found.run_set.measures.values()):
        title = title.removesuffix(f" of {region}")  # programs know it by its plain name
    return {
        "measure": title,
        "region": region,
        "verdict": "" if found.waiting_for else found.verdict,
        "notes": found.notes,
        "differences": {run.pk: each for run, each in found.differences.items()},
        "values": {run.pk: each for run, each in found.values.items()},
        "waiting_for_job": found.waiting_for and found.waiting_for.pk,
    }


@router.post("/comparison/rescore", response=list[RunOut])
def rescore_on_common_part(request: Request, body: Runs) -> Any:
    """Start runs that score the same predictions on what all of them were asked to predict."""
    runs = [reach(request.user, Run, Role.EDITOR, pk=pk) for pk in body.run]
    return rescoring.rescore_together(runs, request.user)
