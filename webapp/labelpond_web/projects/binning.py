"""How things in a project's bin are hidden. The `deletion` app moves them in and out."""

from collections.abc import Iterator
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import models

from labelpond_web.projects.models import InProject

Thing = TypeVar("Thing", bound=InProject)


class Binnable(InProject):
    """Something that goes to the bin when deleted. Its default manager must be `OutsideBin`."""

    in_bin_until = models.DateTimeField(null=True, editable=False)
    binned_by = models.ForeignKey(
        User, models.SET_NULL, null=True, editable=False, related_name="+"
    )

    class Meta:
        abstract = True


class OutsideBin(models.Manager[Thing]):
    def get_queryset(self) -> models.QuerySet[Thing]:
        return super().get_queryset().filter(in_bin_until=None)


def outside_bin(rows: models.QuerySet[Thing]) -> models.QuerySet[Thing]:
    """Leave out the rows that are in the bin, or that belong to something in it."""
    binnable = (prefix for prefix, model in lineage(rows.model) if issubclass(model, Binnable))
    return rows.filter(**{f"{prefix}in_bin_until": None for prefix in binnable})


def lineage(model: type[InProject]) -> Iterator[tuple[str, type[InProject]]]:
    """Yield the model and those above it, up to the project, each with its lookup's prefix."""
    prefix = ""
    yield prefix, model
    if model.project_lookup == "pk":
        return
    parent: Any = model
    for name in model.project_lookup.split("__"):
        prefix, parent = f"{prefix}{name}__", parent._meta.get_field(name).related_model
        yield prefix, parent
