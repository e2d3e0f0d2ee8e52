"""The one membership check, through which every object is reached."""

from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django_htmx.middleware import HtmxDetails

from labelpond_web.projects.binning import outside_bin
from labelpond_web.projects.models import InProject, Membership, Role

Thing = TypeVar("Thing", bound=InProject)


class Request(HttpRequest):
    """A request that has passed the login middleware."""

    user: User
    htmx: HtmxDetails


def visible(
    user: User, things: type[Thing] | QuerySet[Thing], needs: Role = Role.VIEWER
) -> QuerySet[Thing]:
    """Return the rows in projects where the user has that role or more, with their `user_role`."""
    rows: QuerySet[Any] = things if isinstance(things, QuerySet) else things._default_manager.all()
    rows = outside_bin(rows)
    membership = Membership.objects.filter(user=user, project=OuterRef(rows.model.project_lookup))
    return rows.annotate(user_role=Subquery(membership.values("role"))).filter(user_role__gte=needs)


def reach(
    user: User, things: type[Thing] | QuerySet[Thing], needs: Role = Role.VIEWER, **lookup: object
) -> Thing:
    """Return one object, if the user may have it.

    An outsider, who must not learn what exists, gets 404. A member without the role gets 403.
    """
    rows = visible(user, things)
    if related := rows.model.read_with:
        rows = rows.select_related(*related)
    thing = get_object_or_404(rows, **lookup)
    if thing.user_role < needs:
        raise PermissionDenied(f"This needs the {needs.label.lower()} role in the project.")
    reached_by(user).append(thing)
    return thing


def reached_by(user: User) -> list[InProject]:
    """Return what a request has reached so far. Each request has a `User` object of its own."""
    return vars(user).setdefault("reached", [])
