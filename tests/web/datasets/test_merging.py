"""Adding files to a dataset, or indexing its folder again, loses nobody's work."""

import shutil

import pytest
from django.urls import reverse

from labelpond.annotation.labels import Answer, Split
from labelpond.errors import InputError
from labelpond_web.datasets import concepts, labelling, masks, undoing
from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.importing.imports import start_from_folder
from labelpond_web.datasets.models import Dataset

TABLE = b'image,labels,site\na.jpg,"cloud,sea",north\nb.jpg,sea,south\nc.jpg,sky,north\n'


@pytest.fixture
def folder(tmp_path, monkeypatch, picture):
    (folder := tmp_path / "server/library").mkdir(parents=True)
    monkeypatch.setenv("LABELPOND_FOLDERS", str(folder.parent))
    for seed, name in enumerate("abc"):
        (folder / f"{name}.jpg").write_bytes(picture(seed))
    (folder / "labels.csv").write_bytes(TABLE)
    return folder


@pytest.fixture
def index(project, owner, folder, finish_jobs):
    def run(dataset=None, path=folder, **choices):
        choices = Choices(**{"preview": False, "test_share": 0} | choices)
        imported = start_from_folder(project, owner, str(path), choices, dataset)
        finish_jobs()
        imported.refresh_from_db()
        assert imported.job.is_done, imported.failure_for(owner)
        return Dataset.objects.get(pk=imported.dataset_id)

    return run


@pytest.fixture
def say(owner):
    def answer(dataset, path, name, answer):
        photo = dataset.photos.filter(path=path).last()
        return labelling.answer(
            dataset, owner, concepts.add(dataset, owner, name), {photo.pk: answer}
        )

    return answer


def test_indexing_again_keeps_corrections_and_names(index, folder, say, owner, picture, tags_of):
    dataset = index()
    say(dataset, "a.jpg", "sea", Answer.NO)
    say(dataset, "c.jpg", "cloud", Answer.YES)
    concepts.rename(dataset, owner, ["cloud"], "clouds")
    (folder / "d.jpg").write_bytes(picture(3))
    (folder / "labels.csv").write_bytes(
        TABLE.replace(b"b.jpg,sea", b"b.jpg,sky") + b"d.jpg,cloud,\n"
    )
    expected = {
        "a.jpg": ["clouds"],
        "b.jpg": ["sky"],
        "c.jpg": ["clouds", "sky"],
        "d.jpg": ["clouds"],
    }
    assert tags_of(index(dataset).current) == expected
    assert dataset.photos.get(path="b.jpg").metadata == {"site": "south"}


def test_an_unchanged_folder_changes_nothing(index, added, owner, tags_of):
    dataset = index()
    added({"fixes.csv": b"image,labels\nb.jpg,boat\n"}, dataset)
    concepts.drop(dataset, owner, ["cloud"])
    labelling.remove_photos(dataset, owner, [dataset.photos.get(path="c.jpg").pk])
    version = dataset.current
    assert index(dataset).current == version
    assert tags_of(version) == {"a.jpg": ["sea"], "b.jpg": ["boat"]}
    assert tags_of(index(dataset, overwrite=True).current) == tags_of(dataset.versions.last())


def test_a_file_that_moves_or_comes_back_keeps_its_answers(index, folder, say, tags_of, tmp_path):
    dataset = index()
    for path in ("a.jpg", "b.jpg"):
        say(dataset, path, "kite", Answer.YES)
    (folder / "a.jpg").rename(folder / "moved.jpg")
    (folder / "b.jpg").rename(tmp_path / "b.jpg")
    assert list(tags_of(index(dataset).current)) == ["moved.jpg", "c.jpg"]
    (tmp_path / "b.jpg").rename(folder / "b.jpg")
    tags = tags_of(index(dataset).current)
    assert (tags["moved.jpg"], tags["b.jpg"]) == (["cloud", "kite", "sea"], ["kite", "sea"])


def test_photo_folders_without_their_tables_leave_the_tags(added, picture, tags_of):
    files = {f"{1000 + seed % 2}/{seed}.jpg": picture(seed) for seed in range(4)}
    table = "image,labels\n" + "".join(f"{path},sea\n" for path in files)
    dataset = added(files | {"labels.csv": table.encode()})
    assert added(files, dataset).current == dataset.current
    more = tags_of(added(files | {"1001/9.jpg": picture(9)}, dataset).current)
    assert more == {path: ["sea"] for path in files} | {"1001/9.jpg": []}


def test_where_folders_are_the_labels_a_photo_is_relabelled_by_moving_it(index, folder, tags_of):
    (folder / "labels.csv").unlink()
    for name, place in zip("abc", ["cat", "cat", "dog"], strict=True):
        (folder / place).mkdir(exist_ok=True)
        (folder / f"{name}.jpg").rename(folder / place / f"{name}.jpg")
    dataset = index()
    (folder / "cat/a.jpg").rename(folder / "dog/a.jpg")
    expected = {"dog/a.jpg": ["dog"], "cat/b.jpg": ["cat"], "dog/c.jpg": ["dog"]}
    assert tags_of(index(dataset).current) == expected


def test_a_batchs_table_labels_its_own_photos_and_its_folder_stays(index, added, picture, tags_of):
    dataset = index()
    batch = {"batch2/a.jpg": picture(7), "batch2/labels.csv": b"image,labels\na.jpg,boat\n"}
    tags = tags_of(added(batch, dataset).current)
    assert tags == tags_of(dataset.current) | {"batch2/a.jpg": ["boat"]}
    assert "holiday 2021/b.jpg" in tags_of(
        added({"holiday 2021/b.jpg": picture(8)}, dataset).current
    )


def test_a_correcting_table_shows_what_it_will_change(index, sent, say, signed_in, submit, tags_of):
    dataset = index()
    say(dataset, "b.jpg", "sky", Answer.YES)
    fixes = b"image,labels,split\na.jpg,sky,test\nb.jpg,sea,train\n"
    imported = sent({"fixes.csv": fixes}, dataset)
    page = signed_in.get(imported.get_absolute_url())
    assert "unlabelled" not in page.text
    assert dict(page.context["effects"]) == {
        "Photos whose tags change": 1,
        "Tags added": 1,
        "Tags removed": 2,
        "Photos that change sides": 1,
        "People’s answers kept": 1,
    }
    assert [tile.photo.path for tile in page.context["conflicts"]] == ["b.jpg"]
    submit(imported, confirm="")
    version = imported.change.version
    assert tags_of(version) == {"a.jpg": ["sky"], "b.jpg": ["sea", "sky"], "c.jpg": ["sky"]}
    assert list(version.photo_labels.labels.split) == [Split.TEST, Split.TRAIN, Split.TRAIN]
    assert "A person gave it “sky”" in imported.problems.get(finding="changed").reason


def test_a_table_with_a_column_for_each_concept_answers_only_for_those(index, added):
    table = b"image,night,rain\na.jpg,1,0\nb.jpg,0,1\n"
    labels = added({"weather.csv": table}, index()).photo_labels.labels
    assert labels.concepts == ("cloud", "sea", "sky", "night", "rain")
    no, yes, unknown = Answer.NO, Answer.YES, Answer.UNKNOWN
    assert labels.answers([1, 3]).tolist() == [[yes, yes], [yes, no], [no, unknown]]


@pytest.mark.parametrize(
    ("gather", "expected"), [(concepts.rename, Answer.NO), (concepts.nest, Answer.UNKNOWN)]
)
def test_a_no_holds_for_a_synonym_but_not_for_a_parent(index, owner, gather, expected):
    concepts.add(dataset := index(), owner, "mist")  # no photo has been asked about it
    gather(dataset, owner, ["cloud", "mist"], "haze")
    labels = dataset.photo_labels.labels
    answers = labels.answers()[:, labels.concepts.index("haze")]
    assert answers.tolist() == [Answer.YES, expected, expected]


def test_a_rename_or_an_answer_stores_only_what_changed(added, picture, owner, say, stored_files):
    tags = [",".join(f"tag{row}x{column}" for column in range(500)) for row in range(8)]
    table = "image,labels\n" + "".join(f'{row}.jpg,"{tags[row]}"\n' for row in range(8))
    dataset = added({f"{row}.jpg": picture(row) for row in range(8)} | {"a.csv": table.encode()})
    files, first = set(stored_files()), dataset.changes.get()
    concepts.rename(dataset, owner, ["tag0x0"], "renamed")
    say(dataset, "1.jpg", "renamed", Answer.YES)
    sizes = [len(change.patch_bytes) for change in dataset.changes.exclude(pk=first.pk)]
    assert (set(stored_files()), len(sizes)) == (files, 2)
    assert max(sizes) < 2000


def test_a_projects_card_counts_the_draft(index, say, project, signed_in):
    say(index(), "a.jpg", "boat", Answer.YES)
    assert "4 concepts" in signed_in.get(project.get_absolute_url()).text


def test_a_merge_is_not_done_again_once_it_has_been_done_the_other_way(index, owner):
    dataset = index()
    undone = undoing.undo(concepts.rename(dataset, owner, ["sea"], "sky"), owner)
    concepts.rename(dataset, owner, ["sky"], "sea")
    with pytest.raises(InputError, match="merged the other way"):
        undoing.undo(undone, owner)


def test_a_tree_is_kept_through_later_imports(index, added, owner, say, tags_of):
    dataset = index()
    concepts.nest(dataset, owner, ["cloud", "sky"], "weather")
    cranes = b'image,labels\nb.jpg,"animal|crane,machine|crane,sky"\n'
    tags = tags_of(added({"cranes.csv": cranes}, dataset, labels={"separator": "commas"}).current)[
        "b.jpg"
    ]
    assert tags == ["animal", "animal|crane", "machine", "machine|crane", "sky", "weather"]
    say(dataset, "a.jpg", "weather", Answer.NO)
    assert dataset.photo_labels.labels.tags_of(0) == ["sea"]
    with pytest.raises(InputError, match="under itself"):
        concepts.nest(dataset, owner, ["weather"], "sky")


def test_answers_gather_in_a_draft_until_a_run_needs_them(index, say, finished, signed_in):
    dataset = index()
    say(dataset, "a.jpg", "kite", Answer.YES)
    assert (dataset.versions.count(), dataset.draft().count()) == (1, 2)
    assert "3 photos · 4 concepts" in signed_in.get(dataset.get_absolute_url()).text
    assert dataset.photo_labels.labels.answers([3])[:, 0].tolist() == [4, 1, 1]
    page = signed_in.get(reverse("explore-photo", args=[dataset.photos.get(path="a.jpg").pk]))
    assert [[text for text, _ in event.badges] for event in page.context["history"]] == [
        ["+ kite"],
        ["added", "train", "+ cloud", "+ sea"],
    ]
    assert finished(dataset, "frequency").version.note == "Labelling, in 2 changes"


def test_an_additions_preview_claims_no_side_before_the_split(added, sent, signed_in, picture):
    dataset = added({f"{number}.jpg": picture(number) for number in range(5)}, None)
    table = "image,labels\n" + "".join(f"{number}.jpg,boat\n" for number in range(5))
    page = signed_in.get(sent({"tags.csv": table.encode()}, dataset).get_absolute_url())
    assert page.text.count("now labelled") == 5
    assert [column.key for column in page.context["concepts"].columns] == ["name", "photos"]
    assert "A sample" not in page.text  # no photo was sent


def test_an_import_is_undone_by_itself_and_can_come_again(
    index, added, say, signed_in, picture, tags_of
):
    dataset = index()
    files = {"d.jpg": picture(3), "more.csv": b"image,labels\nd.jpg,boat\nb.jpg,boat\n"}
    change = added(files, dataset).changes.last()
    say(dataset, "c.jpg", "cloud", Answer.YES)
    url = reverse("undo-change", args=[change.pk])
    assert dict(signed_in.get(url).context["effects"])["Photos removed"] == 1
    signed_in.post(url)
    undone = tags_of(Dataset.objects.get().current)
    assert undone == {"a.jpg": ["cloud", "sea"], "b.jpg": ["sea"], "c.jpg": ["cloud", "sky"]}
    assert "undone already" in signed_in.post(url, follow=True).text
    assert tags_of(added(files, dataset).current) == undone | {"b.jpg": ["boat"], "d.jpg": ["boat"]}


def test_indexing_scans_again_keeps_a_corrected_mask(index, folder, phantoms, owner, signed_in):
    path = shutil.copytree(phantoms, folder.parent / "scans")
    dataset = index(path=path)
    first, second = dataset.current.references.all()
    change = masks.adopt(dataset, owner, {first.case_id: second.mask}, "Mended")
    assert index(dataset, path).current == change.version
    assert (
        "Its corrected mask stays"
        in signed_in.get(index(dataset, path, preview=True).imports.last().get_absolute_url()).text
    )
    masks.adopt(dataset, owner, {second.case_id: first.mask}, "Mended")
    held = undoing.undo(change, owner).version.case_truth().masks
    assert held == {first.case_id: first.mask, second.case_id: first.mask}
