import io

import nibabel
import numpy as np
import pytest
from django.urls import reverse
from PIL import Image

from labelpond.annotation.labels import Split
from labelpond.segmentation.reading import CaseFiles
from labelpond_web.datasets.forms import form_for
from labelpond_web.datasets.importing.case_previews import preview_case
from labelpond_web.datasets.importing.imports import confirm
from labelpond_web.datasets.importing.scan_plan import ScanPlan
from labelpond_web.datasets.models import Dataset, Photo
from labelpond_web.jobs.runner import run_next


def roles_of(dataset):
    return {
        each.case.name: [scan.contrast for scan in each.case.scans.all()]
        + ["mask"] * bool(each.mask)
        for each in dataset.current.references.all()
    }


def test_nothing_is_imported_until_the_preview_is_confirmed(
    signed_in, sent, submit, picture, tags_of
):
    table = b'image,labels\n0.jpg,"<script>,sea"\nlost.jpg,sea\n'
    imported = sent({"0.jpg": picture(0), "1.jpg": picture(1), "labels.csv": table})
    page = signed_in.get(imported.get_absolute_url()).text
    assert all(text in page for text in ("&lt;script&gt;", "unlabelled", "lost.jpg"))
    assert signed_in.get(reverse("import-picture", args=[imported.pk, 1])).status_code == 200
    assert not Dataset.objects.exists()

    submit(imported, name="Coast", confirm="")
    assert imported.dataset.name == "Coast"
    assert tags_of(imported.dataset.current) == {"0.jpg": ["<script>", "sea"], "1.jpg": []}


def test_a_new_tag_separator_is_shown_before_it_is_imported(sent, submit, picture, tags_of):
    table = b"image,labels\n0.jpg,blue sky\n1.jpg,sea\n"
    imported = sent({"0.jpg": picture(0), "1.jpg": picture(1), "labels.csv": table})
    for separator, concepts in (("spaces", "blue,sea,sky"), ("none", "blue sky,sea")):
        submit(imported, separator=separator)
        assert ",".join(name for name, *_ in imported.summary.concepts) == concepts
    submit(imported, separator="spaces", confirm="")
    assert imported.is_in_preview
    submit(imported, confirm="")
    assert tags_of(imported.dataset.current)["0.jpg"] == ["blue", "sky"]


def test_another_source_of_labels_can_be_chosen(sent, submit, picture):
    files = {f"{name}/{seed}.jpg": picture(seed) for seed, name in enumerate(["cat", "dog"] * 2)}
    table = "image,labels\n" + "".join(f"{path},pet\n" for path in files)
    imported = sent(files | {"labels.csv": table.encode()})
    before = imported.summary
    other = next(each for each in before.alternatives if each.id != before.source)
    submit(imported, source=other.id)
    assert [name for name, *_ in before.concepts] == ["pet"]
    assert [name for name, *_ in imported.summary.concepts] == ["cat", "dog"]


def test_the_given_split_can_give_way_to_a_seeded_one(sent, submit, scenes, files_of):
    imported = sent(files_of(scenes))
    submit(imported, split="seeded")
    submit(imported, test_share=0.5)
    submit(imported, confirm="")
    assert 27 <= len(imported.dataset.current.photo_labels.labels.rows(Split.TEST)) <= 33


def test_the_wrong_kind_fails_and_can_be_corrected(signed_in, sent, submit, phantoms, files_of):
    imported = sent(files_of(phantoms), kind="photos")
    assert "No photos were found" in signed_in.get(imported.get_absolute_url()).text
    submit(imported, kind="scans")
    assert imported.is_in_preview


def test_cases_are_drawn_renamed_and_reassigned(
    signed_in, sent, submit, phantoms, files_of, finish_jobs
):
    files = {p: content for p, content in files_of(phantoms).items() if "t1" not in p}
    imported = sent(files)
    signed_in.get(imported.get_absolute_url())
    finish_jobs()
    first = signed_in.get(imported.get_absolute_url()).context["rows"][0]
    drawn = signed_in.get(reverse("import-picture", args=[imported.pk, first["key"]]))
    colours = np.asarray(Image.open(io.BytesIO(drawn.getvalue()))).astype(int)
    assert (np.ptp(colours, axis=-1) > 40).any()  # the mask, on a grey scan
    assert first["case_preview"]["labels"]

    assert "cannot both be" in submit(imported, **{"role-t2": "flair"}).text
    assert "both be named" in submit(imported, **{"case-0": "phantom_02"}).text
    submit(imported, **{"case-0": "first", "role-t2": "t1"})
    second = reverse("import-case", args=[imported.pk, 1])
    signed_in.post(second, {"name": "second", "role": ["flair", "", ""]})
    assert "_seg" in signed_in.get(second).text
    signed_in.post(second, {"name": "second", "role": ["flair"], "add-1": "mask"})
    submit(imported, confirm="")
    dataset = Dataset.objects.get()
    assert roles_of(dataset) == {"first": ["flair", "t1", "mask"], "second": ["flair", "mask"]}
    assert "phantom_02_t2" in imported.problems.get().path


def test_a_few_sagittal_slices_are_drawn_face_on_and_upright(tmp_path):
    voxels = np.zeros((2, 40, 30), np.int16)
    voxels[:, :, 15:] = 100
    nibabel.save(nibabel.Nifti1Image(voxels, np.eye(4)), tmp_path / "a.nii")
    preview_case(CaseFiles("a", {"flair": tmp_path / "a.nii"}), tmp_path / "case_preview.jpg")
    drawn = np.asarray(Image.open(tmp_path / "case_preview.jpg").convert("L"))
    assert drawn.shape == (252, 336)
    assert drawn[:100].mean() > 250 > 5 > drawn[-100:].mean()


def test_plain_slices_take_the_spacing_that_is_typed(sent, submit, picture):
    files = {f"p1/p1_{number}.png": picture(number) for number in range(1, 5)}
    imported = sent(files, kind="scans", stack_slices=True)
    assert "all three" in submit(imported, across=0.5).text
    submit(imported, across=0.5, down=0.75, between=6, confirm="")
    case = imported.cases.get()
    assert (case.shape, case.spacing) == ([128, 128, 4], [0.5, 0.75, 6])


@pytest.mark.parametrize("tasks_done", [0, 1, 2])
def test_a_cancelled_import_leaves_nothing(
    signed_in, project, sent, scenes, files_of, finish_jobs, stored_files, tasks_done
):
    imported = sent(files_of(scenes))
    confirm(imported)
    for _ in range(tasks_done):
        run_next("quick", "test")
    assert Dataset.objects.exists()
    assert Photo.objects.exists() == (tasks_done == 2)
    assert not signed_in.get(project.get_absolute_url()).context["datasets"]
    signed_in.post(reverse("discard-import", args=[imported.pk]))
    finish_jobs()
    assert not Dataset.objects.exists()
    assert not stored_files()


def test_rival_tables_are_offered_as_a_choice(signed_in, sent, submit, picture):
    files = {f"{name}.csv": f"image,labels\n0.jpg,{name}\n".encode() for name in ("old", "new")}
    imported = sent(files | {"0.jpg": picture(0)})
    offered = signed_in.get(imported.get_absolute_url()).context["form"].fields["source"].choices
    submit(imported, source=next(value for value, title in offered if "new.csv" in title))
    assert imported.summary.concepts == [("new", 1, 0)]


def test_slices_can_be_imported_with_their_stacking_left_to_detect(sent, submit, picture):
    imported = sent({f"p1/p1_{n}.png": picture(n) for n in range(1, 5)}, kind="scans")
    assert not form_for(imported).fields["stack_slices"].required
    submit(imported, stack_slices="", confirm="")
    assert imported.cases.exists()


def test_a_two_way_menu_can_go_back_to_its_first_option(sent, added, submit, picture):
    imported = sent({"0.jpg": picture(1)}, added({"0.jpg": picture(0)}))
    for chosen in (True, False):
        submit(imported, replace=chosen)
        assert imported.choices.replace == chosen


def test_a_link_in_the_preview_saves_typed_names_first(sent, submit, phantoms, files_of):
    imported = sent(files_of(phantoms))
    link = reverse("import-case", args=[imported.pk, 1])
    assert submit(imported, then=link, **{"case-0": "first"}).url == link
    assert ScanPlan.of(imported).drafts[0].name == "first"
    assert submit(imported, then="//example.org/").url == imported.get_absolute_url()


def test_a_swap_of_roles_that_is_sent_twice_stays_swapped(sent, submit, phantoms, files_of):
    imported = sent(files_of(phantoms))
    before = dict(ScanPlan.of(imported).drafts[0].roles)
    swap = {"role-flair": "t2", "role-t2": "flair", "csrfmiddlewaretoken": "of one page"}
    for _ in range(2):
        submit(imported, **swap)
    after = dict(ScanPlan.of(imported).drafts[0].roles)
    assert (after["flair"], after["t2"]) == (before["t2"], before["flair"])


def test_a_corrupt_file_is_not_counted_as_a_photo(signed_in, sent, picture):
    files = {"0.jpg": picture(0), "junk.jpg": b"junk", "cut.jpg": picture(1)[:2000]}
    table = "image,labels\n" + "".join(f"{name},sea\n" for name in files)
    imported = sent(files | {"labels.csv": table.encode()}, test_share=0)
    page = signed_in.get(imported.get_absolute_url()).context
    assert dict(page["counts"]) == {"Photos": 1, "Concepts": 1, "Train": 1, "Test": 0}
    assert {row.values["path"] for row in page["problems"].rows} == {"junk.jpg", "cut.jpg"}
