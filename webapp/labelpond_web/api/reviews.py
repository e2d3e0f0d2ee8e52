"""Review queues, verdicts and sign-off."""

from datetime import datetime
from typing import Any

from ninja import Router, Schema
from ninja.pagination import paginate
from pydantic import Field

from labelpond.agreement import Agreement, Estimate
from labelpond.errors import InputError
from labelpond_web.api.schemas import Name, Seed, Text, VersionOut
from labelpond_web.datasets.models import Version
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role
from labelpond_web.reviews import services, signoff
from labelpond_web.reviews.blinding import hides_findings
from labelpond_web.reviews.models import Decision, Order, Review, SignOff, Verdict
from labelpond_web.reviews.queues import corrections
from labelpond_web.reviews.queues.findings import ReviewResults
from labelpond_web.runs.models import Run

router = Router()


class ReviewIn(Schema):
    order: Order = Order.RANDOM
    size: int = Field(50, ge=1, le=services.MOST_ITEMS)
    reviewers: list[Name] = Field([], description="Usernames. By default, your own.")
    name: Name = ""
    is_blind: bool = False
    is_shared_out: bool = False
    seed: Seed | None = Field(None, description="By default, each random sample is a new draw.")


class ReviewOut(Schema):
    id: int
    name: str
    order: Order
    is_blind: bool


class FindingsOut(Schema):
    items: int
    settled: int = Field(description="The items that all their reviewers have decided.")
    agreement: Agreement | None
    precision: Estimate | None


class VerdictIn(Schema):
    tags: list[Text] | None = Field(None, description="For a photo: all that it should have.")
    decision: Decision | None = Field(None, description="For a case.")


class VerdictOut(Schema):
    id: int
    item: str
    photo_id: int | None = Field(validation_alias="item.photo_id")
    case_id: int | None = Field(validation_alias="item.result_id")
    proposed: list[str] = Field(validation_alias="item.proposed")
    labelled: list[str] | None = Field(validation_alias="item.labelled")
    decided: datetime | None
    tags: list[str]
    decision: str

    @staticmethod
    def resolve_item(verdict: Verdict) -> str:
        return str(verdict.item)


class SignOffIn(Schema):
    content_hash: str


class SignOffOut(SignOffIn):
    signer: str = Field(validation_alias="signer.username")
    signed: datetime


class SignOffsOut(SignOffIn):
    sign_offs: list[SignOffOut] = Field(description="Those with another hash have lapsed.")


@router.post("/runs/{int:run_id}/reviews", response=ReviewOut)
def start_review(request: Request, run_id: int, body: ReviewIn) -> Review:
    run = reach(request.user, Run, Role.EDITOR, pk=run_id)
    names = set(body.reviewers or [request.user.username])
    reviewers = list(services.possible_reviewers(run).filter(username__in=names))
    if unable := names - {user.username for user in reviewers}:
        raise InputError(f"Not reviewers in this project: {', '.join(sorted(unable))}.")
    options = body.model_dump(exclude={"reviewers"})
    return services.start_review(run, request.user, reviewers, **options)


@router.get("/reviews", response=list[ReviewOut])
def list_your_reviews(request: Request) -> Any:
    """List the reviews in which you have something left to decide."""
    return services.unfinished_reviews(request.user)


@router.get("/reviews/{int:review_id}", response=FindingsOut)
def get_findings(request: Request, review_id: int) -> Any:
    found = ReviewResults(reach(request.user, Review, pk=review_id))
    counts = {"items": found.review.items.count(), "settled": found.settled}
    precision = None if hides_findings(found.review, request.user) else found.precision()
    return {**counts, "agreement": found.agreement(), "precision": precision}


@router.get("/reviews/{int:review_id}/verdicts", response=list[VerdictOut])
@paginate
def list_your_verdicts(request: Request, review_id: int) -> Any:
    own = reach(request.user, Review, pk=review_id).verdicts.filter(reviewer=request.user)
    return own.select_related("item__photo", "item__result__reference__case")


@router.put("/verdicts/{int:verdict_id}", response=VerdictOut)
def give_verdict(request: Request, verdict_id: int, body: VerdictIn) -> Verdict:
    verdict = reach(request.user, request.user.verdicts.all(), Role.REVIEWER, pk=verdict_id)
    if verdict.item.result_id:
        services.judge_case(verdict, body.decision or "")
    elif body.tags is None:
        raise InputError("A photo's verdict needs `tags`.")
    else:
        services.judge_photo(verdict, body.tags)
    return Verdict.objects.get(pk=verdict.pk)


@router.post("/reviews/{int:review_id}/apply", response=VersionOut)
def apply_corrections(request: Request, review_id: int) -> Version:
    """Make a new version of the dataset from what the reviewers agree on."""
    review = reach(request.user, Review, Role.EDITOR, pk=review_id)
    return corrections.apply_corrections(review, request.user).version


@router.get("/runs/{int:run_id}/sign-offs", response=SignOffsOut)
def list_sign_offs(request: Request, run_id: int) -> Any:
    run = reach(request.user, Run, pk=run_id)
    return {"content_hash": signoff.content_hash(run), "sign_offs": run.sign_offs.all()}


@router.post("/runs/{int:run_id}/sign-offs", response=SignOffOut)
def sign_off(request: Request, run_id: int, body: SignOffIn) -> SignOff:
    run = reach(request.user, Run, Role.REVIEWER, pk=run_id)
    return signoff.sign_off(run, request.user, body.content_hash)
