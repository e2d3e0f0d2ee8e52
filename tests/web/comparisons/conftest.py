from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from labelpond.annotation.labels import Labels, Split
from labelpond_web.datasets import changes
from labelpond_web.datasets.models import Dataset
from labelpond_web.datasets.truth import PhotoTruth
from labelpond_web.datasets.truth.reverting import restoring


@pytest.fixture
def compared(signed_in):
    def get(*runs, route="compare", **query):
        url = reverse(route, args=[runs[0].dataset_id])
        return signed_in.get(url, {"run": [run.pk for run in runs], **query})

    return get


@pytest.fixture
def uploaded(signed_in, finish_jobs):
    def post(dataset, content, **fields):
        file = SimpleUploadedFile("theirs.txt", content)
        url = reverse("import-run", args=[dataset.pk])
        response = signed_in.post(url, {"file": file, "threshold": 0.5, **fields})
        finish_jobs()
        return response

    return post


@pytest.fixture
def scored(uploaded):
    """Imports a run whose scores are a function of the true tags of the test photos."""

    def make(dataset, scores_of, name=""):
        known = dataset.current.photo_labels
        rows, paths = known.labels.rows(Split.TEST), dict(dataset.photos.values_list("pk", "path"))
        lines = [["image", *known.labels.concepts]]
        for pk, scores in zip(
            known.photo_ids[rows], scores_of(known.labels.tags[rows]), strict=False
        ):
            lines.append([paths[pk], *map(float, scores)])
        uploaded(dataset, "\n".join(",".join(map(str, line)) for line in lines).encode(), name=name)
        run = dataset.runs.first()
        assert run.job.is_done, run.job.error
        return run

    return make


@pytest.fixture
def corrected(owner):
    """Adds a version in which `change(tags, split)` has edited the labels."""

    def make(dataset, change):
        known, truth = dataset.photo_labels, dataset.photo_truth()
        tags, split = known.labels.tags.copy(), known.labels.split.copy()
        change(tags, split)
        said = PhotoTruth.of(Labels.from_tags(known.labels.tree, tags, split), split)
        patch = restoring(truth, replace(said, photos=truth.photos))
        patch = replace(patch, cells=patch.cells.updated(said.cells))
        changes.commit(dataset, owner, "answers", "Corrected", patch)
        return Dataset.objects.get(pk=dataset.pk)

    return make
