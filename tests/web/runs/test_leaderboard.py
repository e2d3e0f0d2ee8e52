import shlex

from django.urls import reverse

from labelpond.segmentation.known_schemas import BRATS
from labelpond.segmentation.schema import Region
from labelpond_web.datasets.masks import change_schema
from labelpond_web.runs.reproduce import clone_url, command_line
from labelpond_web.runs.services import launch


def test_filters_and_columns_come_from_the_url(signed_in, photos, owner):
    starred, _ = (launch(photos, owner, "patsi-cedd", name=name) for name in ("kept", "other"))
    signed_in.post(reverse("star-run", args=[starred.pk]), {"starred": 1})
    signed_in.post(reverse("edit-run", args=[starred.pk]), {"name": "renamed", "note": "a note"})
    table = signed_in.get(photos.get_absolute_url(), {"starred": "on", "show": "note"}).context[
        "table"
    ]
    assert table.grid().rows == [["renamed", "Queued", "a note"]]


def test_a_clone_and_a_command_have_the_runs_settings(signed_in, photos, owner):
    run = launch(photos, owner, "patsi-cedd", {"k": 4, "distance": "l1"}, seed=3)
    form = signed_in.get(clone_url(run)).context["form"]
    typed = {field.name: field.value() for field in form if field.value() is not None}
    signed_in.post(reverse("launch", args=[photos.pk]), {"preset": form.preset, **typed})
    clone = photos.runs.first()
    assert (clone.pk, clone.parameters, clone.seed) == (run.pk + 1, run.parameters, 3)
    assert {"distance=l1", "k=4"} < set(shlex.split(command_line(run)))


def test_a_command_says_what_the_references_labels_mean(scans, owner):
    assert " --labels brats --seed" in command_line(launch(scans, owner, "tumour"))
    change_schema(scans, owner, BRATS.with_regions([Region("all"), Region("the core", (4, 1))]))
    options = "--labels brats --region all=1,2,4 --region 'the core=1,4'"
    assert options in command_line(launch(scans, owner, "tumour"))
