import io

import numpy as np
import pytest
from django.urls import resolve, reverse
from PIL import Image

from labelpond_web.datasets.models import Dataset, Import
from labelpond_web.datasets.photos import photos_in_order


@pytest.fixture
def picture():
    """A JPEG that is unlike those of other seeds."""

    def make(seed, side=128):
        cells = np.random.default_rng(seed).integers(0, 256, (16, 16, 3), np.uint8)
        content = io.BytesIO()
        Image.fromarray(cells).resize((side, side), Image.Resampling.BICUBIC).save(content, "JPEG")
        return content.getvalue()

    return make


@pytest.fixture
def files_of():
    def read(folder):
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        return {str(path.relative_to(folder)): path.read_bytes() for path in paths}

    return read


@pytest.fixture
def begin(signed_in, project):
    def post(manifest, dataset=None, **choices):
        url = reverse("begin-upload", args=[project.pk], query=dataset and {"dataset": dataset.pk})
        return signed_in.post(url, {"files": manifest, "choices": choices}, "application/json")

    return post


@pytest.fixture
def sent(signed_in, begin, finish_jobs):
    """Uploads files, given as bytes by path, and does the work that follows."""

    def send(files, dataset=None, **choices):
        manifest = [[path, len(content), 0] for path, content in files.items()]
        url = begin(manifest, dataset, **choices).json()["url"]
        page = signed_in.put(f"{url}?offset=0", b"".join(files.values())).json()["page"]
        finish_jobs()
        return Import.objects.get(pk=resolve(page).kwargs["import_id"])

    return send


@pytest.fixture
def added(sent):
    """The same with no preview. Gives the dataset."""

    def send(files, dataset=None, **choices):
        imported = sent(files, dataset, preview=False, **choices)
        assert imported.job.is_done, imported.failure_for(imported.created_by)
        return Dataset.objects.get(pk=imported.dataset_id)

    return send


@pytest.fixture
def submit(signed_in, finish_jobs):
    """Sends an import's preview form as it is shown, but for some fields."""

    def post(imported, **fields):
        url = imported.get_absolute_url()
        shown = {field.name: field.value() for field in signed_in.get(url).context["form"]}
        response = signed_in.post(url, {k: v for k, v in (shown | fields).items() if v is not None})
        finish_jobs()
        imported.refresh_from_db()
        return response

    return post


@pytest.fixture
def tags_of():
    def read(version):
        stored = version.photo_labels
        photos = photos_in_order(stored.photo_ids)
        return {photo.path: sorted(stored.labels.tags_of(row)) for row, photo in enumerate(photos)}

    return read


@pytest.fixture
def stored_files(home):
    return lambda: [path for path in home.rglob("*") if path.is_file() and path.stat().st_size]
