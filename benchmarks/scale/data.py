"""Datasets of any size, derived from Corel-5k and BraTS. No two of their files are the same."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path

import nibabel
import numpy as np
from isal import igzip
from PIL import Image, ImageOps

from benchmarks.harness import real_data

CONCEPTS = 300
MARGIN = 24
TINY_SIZE = (32, 24)
SHIFTS = 10  # along each of two axes, which makes 100 copies of a scan

Files = Iterable[tuple[str, bytes]]


def photos(count: int, seed: int = 0, test_share: float = 0.5) -> Files:
    """Crops of Corel-5k's training photos. All crops of a photo are on one side of the split.

    Some photos are cropped twice at any size, so that every dataset has near duplicates to show.
    """
    words, twins = _words_and_twins()
    rng, tables = np.random.default_rng(seed), {"train": [], "test": []}
    names = rng.permutation(list(words))[: count - count // 20]
    for name, numbers in zip(names, np.array_split(np.arange(count), len(names)), strict=True):
        original = Image.open(real_data("corel5k") / "images" / name).convert("RGB")
        table = tables["test" if rng.random() < test_share else "train"]
        for number, place in zip(numbers, rng.permutation(MARGIN**2), strict=False):
            path, is_mirrored = f"{number // 1000:03}/{number:06}.jpg", rng.random() < 0.5
            tags = [twins.get(word, word) if is_mirrored else word for word in words[name]]
            table.append(f'{path},"{",".join(tags)}"')
            yield path, _crop(original, *divmod(place, MARGIN), is_mirrored)
    yield from _label_tables(tables)


def tiny_photos(count: int, seed: int = 0, test_share: float = 0.2) -> Files:
    """Blends of three of Corel-5k's training photos, 32 pixels wide, with the first one's words.

    Their fingerprints are spread as unevenly as real ones. One in twenty is a brighter copy of the
    photo before it. The table gives each a date and a camera.
    """
    (words, twins), rng = _words_and_twins(), np.random.default_rng(seed)
    names, tables = list(words), {"train": [], "test": []}
    thirds = np.array([_shrunk(real_data("corel5k") / "images" / name) for name in names]) // 3
    for number in range(count):
        if number % 20 < 19:
            first, second, third = rng.integers(len(names), size=3)
            pixels = thirds[first] + thirds[second, ::-1] + thirds[third, :, ::-1]
            table = tables["test" if rng.random() < test_share else "train"]
            tags = [twins.get(word, word) if third % 2 else word for word in words[names[first]]]
        else:
            pixels = np.minimum(pixels, 250) + 5
        path, content = f"{number // 1000:03}/{number:06}.jpg", io.BytesIO()
        Image.fromarray(pixels).save(content, "JPEG")
        day = date(2020, 1, 1) + timedelta(number % 1500)
        table.append(f'{path},"{",".join(tags)}",{day},Camera {number % 7}')
        yield path, content.getvalue()
    yield from _label_tables(tables, "image,labels,date,camera")


def long_tailed(count: int) -> Files:
    """Tiny photos. Each has a concept of its own, and three of Zipf-like frequency."""
    rng, tables = np.random.default_rng(0), {"train": [], "test": []}
    shares = 1 / np.arange(5, 5 + count)
    drawn = rng.choice(count, (count, 3), p=shares / shares.sum())
    for number, own in enumerate(rng.permutation(count)):
        path, content = f"{number // 1000:03}/{number:06}.jpg", io.BytesIO()
        Image.fromarray(rng.integers(0, 256, (16, 16, 3), np.uint8)).save(content, "JPEG")
        tags = ",".join(f"thing {concept}" for concept in sorted({own, *drawn[number]}))
        tables["train" if number % 5 else "test"].append(f'{path},"{tags}"')
        yield path, content.getvalue()
    yield from _label_tables(tables)


def _words_and_twins() -> tuple[dict[str, list[str]], dict[str, str]]:
    """Corel-5k has 260 words. To make 300, the commonest get a twin that some photos have."""
    with (real_data("corel5k") / "train.csv").open() as table:
        words = {row["image"]: row["labels"].split(",") for row in csv.DictReader(table)}
    uses = Counter(word for each in words.values() for word in each if word)
    return words, {word: f"mirrored {word}" for word, _ in uses.most_common(CONCEPTS - len(uses))}


def _label_tables(tables: dict[str, list[str]], header: str = "image,labels") -> Files:
    for split, rows in tables.items():
        yield f"{split}.csv", "\n".join([header, *rows]).encode()


def _shrunk(path: Path) -> np.ndarray:
    with Image.open(path) as photo:
        photo.draft(None, TINY_SIZE)
        return np.asarray(photo.convert("RGB").resize(TINY_SIZE))


def _crop(photo: Image.Image, left: int, top: int, is_mirrored: bool) -> bytes:
    part = photo.crop((left, top, left + photo.width - MARGIN, top + photo.height - MARGIN))
    content = io.BytesIO()
    (ImageOps.mirror(part) if is_mirrored else part).save(content, "JPEG")
    return content.getvalue()


def scans(count: int, step: int = 1, seed: int = 0) -> Files:
    """BraTS's FLAIR scans and masks, each copy shifted. A `step` of 2 keeps every other voxel."""
    folders, rng = sorted(real_data("brats").iterdir())[:count], np.random.default_rng(seed)
    for folder, numbers in zip(
        folders, np.array_split(np.arange(count), len(folders)), strict=True
    ):
        shifts = [divmod(place, SHIFTS) for place in rng.permutation(SHIFTS**2)[: len(numbers)]]
        for kind in ("flair", "seg"):
            image = nibabel.load(folder / f"{folder.name}_{kind}.nii.gz")
            for number, copy in zip(numbers, _shifted(image, step, shifts), strict=True):
                yield f"case{number:04}/case{number:04}_{kind}.nii.gz", copy


def _shifted(image: nibabel.Nifti1Image, step: int, shifts: list[tuple]) -> Iterator[bytes]:
    kept = image.slicer[::step, ::step, ::step]
    for shift in shifts:
        moved = nibabel.Nifti1Image(np.roll(kept.dataobj, shift, (0, 1)), kept.affine, kept.header)
        yield igzip.compress(moved.to_bytes(), 1)


def as_zip(files: Files, path: Path) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files:
            archive.writestr(name, content)
    return path


def as_folder(files: Files, folder: Path) -> Path:
    for name, content in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
