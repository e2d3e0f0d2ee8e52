"""What a recorded installation holds, and what its API is asked."""

import shutil
from pathlib import Path

import numpy as np
from django.contrib.auth.models import User
from django.test import Client
from PIL import Image

from labelpond.annotation.labels import Answer, Split
from labelpond.annotation.synthetic import write_scenes
from labelpond.segmentation.known_schemas import BRATS
from labelpond.segmentation.methods.network.description import NetworkDescription
from labelpond.segmentation.phantoms import phantom
from labelpond.segmentation.reading import read_volume, write_volume
from labelpond.segmentation.schema import Region
from labelpond.segmentation.volume import Volume
from labelpond_web.comparisons.services.imports import confirm_masks, import_masks, import_scores
from labelpond_web.comparisons.services.rescoring import rescore
from labelpond_web.comparisons.services.sweeps import start_sweep
from labelpond_web.datasets import concepts, labelling
from labelpond_web.datasets.masks import change_schema
from labelpond_web.deletion import bins
from labelpond_web.explore.own_vectors import upload_vectors
from labelpond_web.jobs.models import Job, Queue, State
from labelpond_web.jobs.runner import run_next
from labelpond_web.jobs.store import path_of
from labelpond_web.projects.accounts import create_token
from labelpond_web.projects.services import create_project
from labelpond_web.results.segmentation.networks import run_network
from labelpond_web.reviews import services as reviews
from labelpond_web.reviews import signoff
from labelpond_web.reviews.comments import add_comment
from labelpond_web.reviews.models import Decision, Review
from labelpond_web.reviews.queues import corrections
from labelpond_web.runs.models import Run
from labelpond_web.runs.services import apply_model, launch
from labelpond_web.teaching import services as teaching
from labelpond_web.viewer.services import save_edit
from tests.tiny_network import DESCRIPTION, write_threshold_network
from tests.uploading import upload_archive

PHOTO_PRESETS = ("patsi-cedd", "patsi-hsv", "pda-jpeg", "multi-patsi", "classic", "best")
PHOTO_PRESETS += ("zero-shot", "own-vectors", "taught")
SCAN_PRESETS = {"tumour": {}, "glioma": {}, "trained": {"folds": 2, "trees": 10, "samples": 5000}}


def finish_jobs():
    while any(run_next(queue, "test") for queue in Queue):
        pass


def api_client():
    token = create_token(User.objects.get(), "test")
    return Client(SERVER_NAME="localhost", HTTP_AUTHORIZATION=f"Bearer {token}")


def fill(scratch):
    owner = User.objects.create_user("owner")
    project = create_project(owner, "Project")
    photos = _import(project, owner, _small_scenes(scratch / "photos"))
    scans = _import(project, owner, _small_phantoms(scratch / "scans"))
    _upload_vectors(photos, owner, scratch)
    tagged = [launch(photos, owner, preset) for preset in PHOTO_PRESETS]
    segmented = [launch(scans, owner, *preset) for preset in SCAN_PRESETS.items()]
    start_sweep(photos, owner, ["patsi-cedd"], {"k": ["1", "3"]}, name="Neighbours")
    finish_jobs()
    for run in Run.objects.exclude(model="").filter(trial=None):
        apply_model(run, run.dataset, owner)
    finish_jobs()
    _import_scores(photos, owner, scratch)
    _import_masks(scans, owner, scratch)
    _review_photos(tagged[0], owner)
    _review_scans(segmented[0], owner)
    concepts.rename(photos, owner, photos.current.photo_labels.labels.concepts[:1], "renamed")
    regions = [Region("whole", (1, 2, 4)), Region("core", (1, 4))]
    change_schema(scans, owner, BRATS.with_regions(regions))
    for run in (tagged[1], segmented[0]):
        rescore(Run.objects.get(pk=run.pk), owner)
    finish_jobs()
    _upload_network(scans, owner, scratch)
    bins.put_in(tagged[2], owner)
    _teach(project.datasets.get(pk=photos.pk), owner)
    owner.identities.create(issuer="https://provider.example.org", subject="1", name="owner")
    assert not Job.objects.exclude(state=State.DONE).exists()
    launch(project.datasets.get(pk=photos.pk), owner, "frequency")  # left waiting
    _leave_a_draft(project.datasets.get(pk=photos.pk), owner)


def answers():
    """By address."""
    urls = [
        f"/api/reviews/{r.pk}{part}" for r in Review.objects.all() for part in ("", "/verdicts")
    ]
    for dataset in {run.dataset for run in Run.objects.all()}:
        runs = list(dataset.runs.filter(job__state=State.DONE, source=None).order_by("pk"))
        results = "concepts" if dataset.kind == "photos" else "cases"
        urls += [
            f"/api/datasets/{dataset.pk}",
            f"/api/comparison?run={runs[0].pk}&run={runs[1].pk}",
        ]
        urls += [f"/api/runs/{run.pk}" for run in dataset.runs.filter(job__state=State.DONE)]
        urls += [f"/api/runs/{runs[0].pk}/{part}" for part in (results, "comments", "sign-offs")]
    client = api_client()
    return {url: client.get(url).json() for url in sorted(urls)}


def _small_scenes(folder):
    write_scenes(folder, count=16)
    for path in folder.rglob("*.jpg"):
        Image.open(path).reduce(2).save(path)
    return folder


def _small_phantoms(folder):
    for number in (1, 2):
        case = phantom(f"phantom_{number}", np.random.default_rng(number))
        (folder / case.name).mkdir(parents=True)
        for suffix, volume in {**case.scans, "seg": case.mask}.items():
            coarse = Volume(volume.data[::2, ::2, ::2], volume.affine @ np.diag([2, 2, 2, 1]))
            write_volume(coarse, folder / case.name / f"{case.name}_{suffix}.nii.gz")
    return folder


def _import(project, owner, folder):
    archive = Path(shutil.make_archive(folder, "zip", folder))
    imported = upload_archive(project, owner, archive, name=folder.name)
    finish_jobs()
    return project.datasets.get(imports=imported)


def _upload_vectors(photos, owner, scratch):
    paths = list(photos.photos.values_list("path", flat=True))
    vectors = np.random.default_rng(0).normal(size=(len(paths), 8))
    np.savez(scratch / "own.npz", images=paths, vectors=vectors)
    upload_vectors(photos, scratch / "own.npz", "own.npz", owner)
    finish_jobs()


def _import_scores(photos, owner, scratch):
    known, paths = photos.current.photo_labels, dict(photos.photos.values_list("pk", "path"))
    rng, lines = np.random.default_rng(0), [["image", *known.labels.concepts]]
    for row in known.labels.rows(Split.TEST):
        scores = 0.4 * known.labels.tags[row] + 0.6 * rng.random(len(known.labels.concepts))
        lines.append([paths[known.photo_ids[row]], *map(str, scores.round(3))])
    (scratch / "scores.csv").write_text("\n".join(map(",".join, lines)))
    import_scores(photos, owner, scratch / "scores.csv", "Outside scores")
    finish_jobs()


def _import_masks(scans, owner, scratch):
    (folder := scratch / "outside").mkdir()
    for reference in scans.current.references.all():
        mask = read_volume(path_of(reference.mask))
        moved = Volume(np.roll(mask.data, 1, axis=0), mask.affine)
        write_volume(moved, folder / f"{reference.case.name}.nii.gz")
    imported = import_masks(
        scans, Path(shutil.make_archive(folder, "zip", folder)), "Outside masks"
    )
    finish_jobs()
    imported.refresh_from_db()
    confirm_masks(imported, owner, {label: label for label, _, _ in imported.overlaps()})
    finish_jobs()


def _upload_network(scans, owner, scratch):
    graph, description = (
        write_threshold_network(scratch, DESCRIPTION),
        NetworkDescription(**DESCRIPTION),
    )
    run_network(scans, owner, graph, "network.onnx", description)
    finish_jobs()


def _teach(photos, owner):
    teaching.begin(photos, owner, "horizon", examples=[photos.photos.first().pk])
    finish_jobs()


def _leave_a_draft(photos, owner):
    concepts.add(photos, owner, "bird")
    concept = concepts.add(photos, owner, "crane", parent="bird")
    first, second = photos.photo_labels.photo_ids[:2].tolist()
    labelling.answer(photos, owner, concept, {first: Answer.YES, second: Answer.NO})


def _review_photos(run, owner):
    run.refresh_from_db()
    review = reviews.start_review(run, owner, [owner], "random", 3)
    for verdict in review.verdicts.all()[:2]:
        reviews.judge_photo(verdict, [*verdict.item.proposed, "drawing"])
    corrections.apply_corrections(review, owner)
    add_comment(run, owner, "Kept, with “quotes”.")
    signoff.sign_off(run, owner, signoff.content_hash(run))


def _review_scans(run, owner):
    run.refresh_from_db()
    review = reviews.start_review(run, owner, [owner], "random", 2)
    verdict = review.verdicts.first()
    result = verdict.item.result
    mask = read_volume(path_of(result.mask))
    moved = Volume(np.roll(mask.data, 1, 1), mask.affine)
    edit = save_edit(result.reference, result, moved, result.run.scoring.masks, owner)
    reviews.judge_case(verdict, Decision.ACCEPT, edit)
    corrections.apply_corrections(review, owner)
    add_comment(run, owner, "Mended here.", point_mm=(1, 2, 3), result=result)
    signoff.sign_off(run, owner, signoff.content_hash(run))
