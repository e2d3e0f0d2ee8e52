"""A project with one of everything, in which every name and text is markup and a formula."""

import csv
import shutil
from dataclasses import dataclass

from django.urls import reverse
from django.utils.timezone import now

from labelpond.segmentation.reading import read_volume
from labelpond_web.comparisons.services.imports import import_masks
from labelpond_web.comparisons.services.sweeps import start_sweep
from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.importing import uploads
from labelpond_web.datasets.importing.manifest import ManifestEntry
from labelpond_web.projects.accounts import create_token
from labelpond_web.projects.models import Role
from labelpond_web.projects.services import invite
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.reviews.comments import add_comment
from labelpond_web.reviews.services import start_review
from labelpond_web.viewer.services import save_edit
from tests.uploading import upload_archive
from tests.web.routes import routes

MARKUP = "=<img src=x onerror=alert(1)>"
ABOUT_SCANS = {
    "mask-labels",
    "upload-network",
    "run-masks",
    "contact-sheet",
    "run-measurements",
    "segmentation-model",
    "delete-patient",
    "delete-visit",
}
# Enough to pass the API's schemas, which are checked before membership is.
BODY = {"name": "x", "text": "x", "folder": "x", "content_hash": "x", "files": []}
BODY |= {"action": "drop", "concepts": [], "concept_id": 0, "answers": {}, "photo_ids": []}


def marked_photos(scenes, folder):
    shutil.copytree(scenes, folder)
    for table in folder.glob("*.csv"):
        header, *rows = csv.reader(table.read_text().splitlines())
        marked = []
        for image, labels in rows:
            [path] = folder.rglob(image.rpartition("/")[2])
            path = path.rename(path.with_stem(MARKUP + path.stem))
            marked.append(
                [path.relative_to(folder), ",".join(MARKUP + t for t in labels.split(","))]
            )
        with table.open("w", newline="") as file:
            csv.writer(file).writerows([header, *marked])
    return folder


def marked_scans(phantoms, folder):
    for case in phantoms.iterdir():
        shutil.copytree(case, folder / (MARKUP + case.name))
    return folder


@dataclass
class World:
    ids: dict  # by the name of a route's parameter
    of_scans: dict  # what differs for the routes that are about scans
    of_route: dict  # and for single routes
    of_user: dict  # and for each user, since some things are their own
    tokens: dict
    runs: list

    def url(self, name, user):
        ids = self.ids | self.of_user[user] | self.of_route.get(name, {})
        ids |= self.of_scans if name in ABOUT_SCANS else {}
        path = reverse(name, kwargs={key: ids[key] for key in routes()[name]})
        first, second = self.runs
        if name in ("compare", "comparison-report", "api:compare_runs"):
            return f"{path}?run={first}&run={second}"
        query = {"disagreements": f"?against={second}", "api:send_chunk": "?offset=0"}
        return path + query.get(name, "?grid=flair" if "reference_id" in routes()[name] else "")

    def body(self, name):
        if name == "api:correct_import":
            return {"name": "x"}
        if name == "api:restore_from_bin":
            return {"kind": "run", "id": self.runs[0]}
        return BODY | {"dataset_id": self.ids["dataset_id"], "run": self.runs}


def build_world(photos, scans, users, finished, finish_jobs, archive_of_masks):
    """`users` has the owner first."""
    owner, project = users[0], photos.project
    sweep = start_sweep(photos, owner, ["patsi-cedd"], {"k": ["1", "5"]}, name=MARKUP)
    segmented = finished(scans, "trained", folds=2, trees=30, samples=8000, contrasts="flair")
    run, rival = photos.runs.all()
    result = segmented.cases.first()
    reference = result.reference
    photo_id = int(Tagging(run).photo_ids[0])
    review = start_review(run, owner, users, "random", 2, name=MARKUP)
    mask = read_volume(reference.files().mask)
    edit = save_edit(reference, result, mask, reference.version.schema, owner)
    waiting = upload_archive(project, owner, archive_of_masks, None, f"{MARKUP}.zip", preview=True)
    masks = import_masks(scans, archive_of_masks, MARKUP)
    concept_id = photos.photo_labels.concept_ids[0]
    finish_jobs()
    for named in (project, photos, scans, run, segmented):
        type(named).objects.filter(pk=named.pk).update(name=MARKUP)
    photos.runs.update(note=MARKUP)
    tokens = {user: create_token(user, MARKUP) for user in users}
    ids = {
        "project_id": project.pk,
        "dataset_id": photos.pk,
        "version_id": photos.current.pk,
        "change_id": photos.current.change_id,
        "item_id": review.items.first().pk,
        "run_id": run.pk,
        "job_id": run.job_id,
        "sweep_id": sweep.pk,
        "photo_id": photo_id,
        "result_id": result.pk,
        "reference_id": reference.pk,
        "edit_id": edit.pk,
        "review_id": review.pk,
        "comment_id": add_comment(run, users[1], MARKUP).pk,
        "import_id": waiting.pk,
        "membership_id": project.memberships.get(role=Role.VIEWER).pk,
        "secret": invite(project, owner, Role.VIEWER),
        "invitation_id": project.invitations.get().pk,
        "kind": "photos",
        "concept_id": concept_id,
        **dict.fromkeys(["column", "index", "key", "pk", "token", "uidb64"], 0),
    }
    of_route = {
        "layer": {"kind": "reference"},
        "tagging-file": {"kind": "tags"},
        **{name: {"import_id": masks.pk} for name in ("mask-import", "discard-masks")},
    }
    of_user = {
        user: {
            "verdict_id": review.verdicts.filter(reviewer=user).first().pk,
            "upload_id": uploads.begin(project, user, [ManifestEntry(MARKUP, 9, 0)], Choices()).pk,
            "screen_id": photos.teaching_screens.create(
                concept_id=concept_id,
                user=user,
                chosen=[photo_id],
                guessed=[],
                sampled=[],
                answered=now(),
            ).pk,
            "token_id": user.tokens.get().pk,
        }
        for user in users
    }
    of_scans = {"dataset_id": scans.pk, "run_id": segmented.pk}
    return World(ids, of_scans, of_route, of_user, tokens, [run.pk, rival.pk])
