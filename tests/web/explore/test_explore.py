import io
import shutil
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from PIL import Image
from scipy.spatial.distance import cdist

from labelpond.annotation import search
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.labels import Split
from labelpond.annotation.pretrained import embed_texts
from labelpond_web.datasets.vectors import vector_cache
from labelpond_web.explore import indexes
from labelpond_web.explore.models import DroppedPhoto
from labelpond_web.jobs.models import Job
from labelpond_web.jobs.sweep import sweep
from labelpond_web.projects.models import Role
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.services import launch


@pytest.fixture
def settled(signed_in, finish_jobs):
    """A page, once the jobs that it starts have finished."""

    def get(url):
        assert signed_in.get(url).status_code == 200
        finish_jobs()
        return signed_in.get(url)

    return get


def ranked(dataset, name, vector_of):
    photos, descriptor = list(dataset.photos.all()), DESCRIPTORS[name]
    vectors = vector_cache().load([descriptor], [photo.content for photo in photos])[descriptor]
    return [photos[row] for row in cdist([vector_of(vectors)], vectors, "cosine")[0].argsort()]


def test_insights_count_concepts_and_find_a_leak(imported, scenes, settled, tmp_path):
    folder = shutil.copytree(scenes, tmp_path / "leaky")
    trained, tested = (
        next(folder.rglob((folder / table).read_text().splitlines()[1].split(",")[0]))
        for table in ("train.csv", "test.csv")
    )
    Image.open(trained).reduce(2).save(tested)
    dataset = imported(folder, "photos")
    page = settled(f"/datasets/{dataset.pk}/insights/")
    assert [kind for kind, *_ in page.context["kinds"]][:3] == ["all", "near", "leaking"]
    assert page.context["leaked"] == 1

    def duplicates(kind):
        tiles = settled(f"/datasets/{dataset.pk}/browse/?duplicates={kind}").context["tiles"]
        return {tile.photo.path.rpartition("/")[2] for tile in tiles}

    assert duplicates("leaking") == {trained.name, tested.name}
    assert (duplicates("spare"), duplicates("exact")) == ({tested.name}, set())
    labels = dataset.current.photo_labels.labels
    counts = {row.values["concept"]: row.values["photos"] for row in page.context["table"].rows}
    assert counts == dict(zip(labels.concepts, labels.tags.sum(axis=0), strict=True))


def test_similar_photos_need_an_editors_word_or_a_finished_run(
    photos, settled, finished, member, client
):
    url = f"/photos/{photos.photos.first().pk}/explore/"
    assert "Index with DINOv2" in settled(url).text
    assert not photos.search_indexes.exists()
    finished(photos, "patsi-cedd")
    client.force_login(member(Role.VIEWER))
    shown = [tile.photo for tile in settled(url).context["tiles"]]
    assert shown[:5] == ranked(photos, "cedd", lambda vectors: vectors[0])[1:6]
    assert client.post(f"/datasets/{photos.pk}/index/", {"descriptor": "dinov2"}).status_code == 403


def test_a_large_index_is_searched_through_its_codes(photos, settled, monkeypatch):
    monkeypatch.setattr(indexes, "LARGEST_EXACT", 10)
    monkeypatch.setattr(indexes, "VECTORS_PER_CHUNK", 25)
    monkeypatch.setattr(search, "LARGEST_GATHERED", 10)
    indexes.request_index(photos, "cedd")
    page = settled(f"/datasets/{photos.pk}/browse/?like={photos.photos.first().pk}&nearest=5")
    assert indexes.opened(photos.search_indexes.get().content).search.codes is not None
    expected = ranked(photos, "cedd", lambda vectors: vectors[0])[:5]
    assert [tile.photo for tile in page.context["tiles"]] == expected


def test_search_ranks_by_cosine_to_the_text(signed_in, photos, settled, finish_jobs):
    signed_in.post(f"/datasets/{photos.pk}/index/", {"descriptor": "siglip"})
    finish_jobs()
    page = settled(f"/datasets/{photos.pk}/browse/?q=<b>red fox")
    expected = ranked(photos, "siglip", lambda _: embed_texts(["<b>red fox"])[0])
    assert [tile.photo for tile in page.context["tiles"]][:5] == expected[:5]
    assert "<b>" not in page.text
    known = photos.photo_labels
    tested = set(known.photo_ids[known.labels.rows(Split.TEST)])
    page = signed_in.get(f"/datasets/{photos.pk}/browse/?q=<b>red fox&split=test&nearest=3")
    assert [tile.photo for tile in page.context["tiles"]] == [
        p for p in expected if p.pk in tested
    ][:3]


def test_a_dropped_photo_is_tagged_as_in_the_run_and_then_forgotten(
    signed_in, photos, finished, settled
):
    tagging = Tagging(finished(photos, "fast"))

    def drop(content):
        upload = {"photo": SimpleUploadedFile("new.jpg", content)}
        return settled(signed_in.post(f"/runs/{tagging.run.pk}/try/", upload).url)

    page = drop(photos.photos.get(pk=tagging.photo_ids[0]).file().path.read_bytes())
    assert [
        tag.name for tag in page.context["tags"] if tag.verdict == "Given"
    ] == tagging.given_tags(0)
    [(_, dropped)] = page.context["galleries"]
    [(_, in_run)] = signed_in.get(tagging.photo_url(0)).context["galleries"]
    assert [tile.photo for tile in dropped] == [tile.photo for tile in in_run]
    assert "Not a readable photo" in drop(b"text").text
    sweep()
    assert DroppedPhoto.objects.count() == 2
    Job.objects.update(created=F("created") - timedelta(days=2))
    sweep()
    assert not DroppedPhoto.objects.exists()


def test_uploaded_vectors_feed_a_run_and_survive_a_bad_replacement(
    signed_in, photos, owner, settled, finished, finish_jobs
):
    def upload(name, content):
        url = f"/datasets/{photos.pk}/vectors/"
        signed_in.post(url, {"vectors": SimpleUploadedFile(name, content)})
        return settled(url).text

    early = launch(photos, owner, "patsi-cedd", {"descriptor": "own"})
    finish_jobs()
    assert "Upload them to the dataset" in signed_in.get(early.get_absolute_url()).text
    known, paths, file = (
        photos.current.photo_labels,
        dict(photos.photos.values_list("pk", "path")),
        io.BytesIO(),
    )
    np.savez(file, images=[paths[pk] for pk in known.photo_ids[1:]], answers=known.labels.tags[1:])
    assert "for 59 of the 60 photos" in upload("answers.npz", file.getvalue())
    assert "No row names a photo" in upload("bad.csv", b"1,2\n")
    run = finished(photos, "patsi-cedd", descriptor="own", k=3)
    assert run.metrics["map"] > finished(photos, "frequency").metrics["map"] + 0.3
    assert [path for path, _ in run.annotation.problems] == [paths[known.photo_ids[0]]]
    assert "answers.npz" in signed_in.get(run.get_absolute_url()).text
