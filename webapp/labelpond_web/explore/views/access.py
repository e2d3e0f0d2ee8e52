"""Reaching a dataset of photos."""

from django.http import Http404

from labelpond_web.datasets.models import Dataset, Kind, Version
from labelpond_web.projects.access import Request, reach
from labelpond_web.projects.models import Role


def photo_dataset(
    request: Request, dataset_id: int, needs: Role = Role.VIEWER
) -> tuple[Dataset, Version]:
    dataset = reach(request.user, Dataset, needs, pk=dataset_id, kind=Kind.PHOTOS)
    if dataset.current is None:
        raise Http404
    return dataset, dataset.current
