from collections import Counter

import numpy as np
import pytest
from PIL import ExifTags, Image

from labelpond.annotation.labels import Split
from labelpond.annotation.reading import ReadingOptions, read_collection
from labelpond.annotation.reading.splits import stratified_test_rows


@pytest.mark.parametrize("share", [0.1, 0.2, 0.5])
def test_each_concept_is_split_in_proportion_and_keeps_a_training_photo(share):
    tags = np.random.default_rng(0).random((2000, 40)) < np.geomspace(0.002, 0.3, 40)
    held_out = stratified_test_rows(tags, share, seed=1)
    assert held_out.mean() == pytest.approx(share, abs=0.01)
    assert np.abs(tags[held_out].sum(axis=0) - share * tags.sum(axis=0)).max() <= 2
    assert np.array_equal(tags[~held_out].any(axis=0), tags.any(axis=0))


def test_the_seed_decides():
    tags = np.ones((50, 1), bool)
    first, again, other = (stratified_test_rows(tags, 0.2, seed).tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_groups_stay_on_one_side():
    random = np.random.default_rng(0)
    tags, groups = random.random((2000, 10)) < 0.2, random.integers(0, 900, 2000)
    held_out = stratified_test_rows(tags, 0.2, 0, groups)
    assert set(groups[held_out]).isdisjoint(groups[~held_out])
    assert np.abs(tags[held_out].sum(axis=0) / tags.sum(axis=0) - 0.2).max() < 0.03


def test_copies_of_a_photo_are_never_split(tmp_path):
    random = np.random.default_rng(0)
    for number in range(15):
        photo = Image.fromarray(random.integers(0, 256, (8, 8, 3), np.uint8)).resize((96, 96))
        photo.save(tmp_path / f"{number}a.png")
        photo.resize((80, 80)).save(tmp_path / f"{number}b.jpg")
    (tmp_path / "labels.csv").write_text("".join(f"{p.name},sky\n" for p in tmp_path.iterdir()))
    found = read_collection(tmp_path)
    tested = Counter(found.photos[row][:-5] for row in found.labels.rows(Split.TEST))
    assert list(tested.values()) == [2, 2, 2]


@pytest.mark.parametrize("group", ["shoot", "day", "camera", "folder"])
def test_a_chosen_group_stays_on_one_side(tmp_path, group):
    random, rows = np.random.default_rng(0), ["image,labels,Shoot"]
    for shoot, number in np.ndindex(5, 4):
        exif = Image.Exif()
        exif[ExifTags.Base.Model] = f"Camera {shoot}"
        taken = f"2024:05:0{shoot + 1} 10:00:0{number}"
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
        (tmp_path / f"{shoot}").mkdir(exist_ok=True)
        photo = Image.fromarray(random.integers(0, 256, (8, 8, 3), np.uint8))
        photo.save(tmp_path / f"{shoot}/{number}.jpg", exif=exif)
        rows.append(f"{shoot}/{number}.jpg,sky,shoot {shoot}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    found = read_collection(tmp_path, options=ReadingOptions(group=group))
    tested = Counter(found.photos[row][0] for row in found.labels.rows(Split.TEST))
    assert list(tested.values()) == [4]
