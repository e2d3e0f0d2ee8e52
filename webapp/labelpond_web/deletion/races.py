"""What happens when a deletion meets other people's requests."""

import time
from collections.abc import Callable

from django.db import Error as DatabaseError
from django.db import IntegrityError, OperationalError, connection, transaction
from django.http import Http404, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from labelpond_web.datasets.models import Dataset
from labelpond_web.jobs.models import ACTIVE, Job
from labelpond_web.projects.access import Request, reached_by
from labelpond_web.projects.binning import outside_bin
from labelpond_web.projects.models import Project
from labelpond_web.runs.models import Run

PATIENCE_SECONDS = 60
PAUSE_SECONDS = 0.05
# PostgreSQL's codes for a foreign key violation, a deadlock, and a lock that was not given in time.
CONFLICTS = ("23503", "40P01", "55P03")


def alone_in(project_id: int, action: Callable[[], object]) -> None:
    """Run `action` in a transaction in which nobody adds rows to the project.

    SQLite has one writer anyway. On PostgreSQL the rows that others would refer to are locked, and
    the transaction is tried again after a conflict, so `action` must read what it changes afresh.
    """
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with transaction.atomic():
                _lock(project_id)
                action()
            return
        except (IntegrityError, OperationalError) as error:
            is_conflict = getattr(error.__cause__, "sqlstate", None) in CONFLICTS
            if not is_conflict or time.monotonic() > deadline:
                raise
        time.sleep(PAUSE_SECONDS)


def _lock(project_id: int) -> None:
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        # Shorter than the second after which PostgreSQL would end a deadlock at another's cost.
        cursor.execute("SET LOCAL lock_timeout = '300ms'")
    # In the order in which others take them; a new row's references are checked at its commit.
    for rows in (
        Job.objects.filter(project=project_id, state__in=ACTIVE),
        Dataset.with_binned.filter(project=project_id),
        Run.with_binned.filter(dataset__project=project_id),
        Project.objects.filter(pk=project_id),
    ):
        list(rows.select_for_update(of=["self"]).order_by("pk").only("pk"))


class DeletedMeanwhileMiddleware(MiddlewareMixin):
    """A request that fails because its subject has just been deleted gets 404, like a later one."""

    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
        if isinstance(error, Http404) or not has_lost_its_subject(request):
            return None
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": "Not Found"}, status=404)
        raise Http404 from error


def has_lost_its_subject(request: Request) -> bool:
    """Return whether something that the request has reached has been deleted since."""
    try:
        return not all(
            outside_bin(type(thing)._base_manager.filter(pk=thing.pk)).exists()
            for thing in reached_by(request.user)
            if thing.pk is not None
        )
    except DatabaseError:
        return False
