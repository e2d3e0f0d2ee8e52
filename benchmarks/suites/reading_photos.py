"""Checking photos for import (hash, decode, thumbnail, fingerprint), beside a plain Pillow decode.

Times are CPU time, the least of several passes. The small photos are `voc100`. Each 12-megapixel
photo is a mosaic of them, so that it has real detail throughout, saved at JPEG quality 92. Growth
is measured on links to Corel's photos with a tag table, and includes finding the photos, reading
the labels, grouping duplicates and splitting.
"""

from collections.abc import Iterator
from itertools import cycle, product
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from benchmarks.harness import Check, cpu_seconds, real_data
from labelpond.annotation.reading import check_photo, read_collection


def run() -> Iterator[Check]:
    small = sorted(real_data("voc100/images").iterdir())
    ours, plain = _milliseconds(small)
    yield Check("A 500-pixel photo", _beside(ours, plain), "at most 3 times", ours <= 3 * plain)
    with TemporaryDirectory() as scratch:
        ours, plain = _milliseconds(_mosaics(small, Path(scratch)))
        yield Check("A 12-megapixel photo", _beside(ours, plain), "under 1", ours < plain)
        few, many = (_import_seconds(Path(scratch, str(n)), n) for n in (5_000, 50_000))
    measured = f"{few:.1f} s and {many:.1f} s: {many / few:.1f} times"
    yield Check("5,000 and 50,000 photos", measured, "at most 12 times", many <= 12 * few)


def _milliseconds(photos: list[Path]) -> tuple[float, float]:
    def decode(path: Path) -> None:
        with Image.open(path) as image:
            image.load()

    ours = cpu_seconds(lambda: list(map(check_photo, photos)), repeats=5)
    plain = cpu_seconds(lambda: list(map(decode, photos)), repeats=5)
    return 1000 * ours / len(photos), 1000 * plain / len(photos)


def _beside(ours: float, plain: float) -> str:
    return f"{ours:.1f} ms; Pillow {plain:.1f} ms: {ours / plain:.2f} times"


def _mosaics(small: list[Path], folder: Path) -> list[Path]:
    tiles, paths = cycle(small), [folder / f"{number}.jpg" for number in range(3)]
    for path in paths:
        mosaic = Image.new("RGB", (4000, 3000))
        for corner in product(range(0, 4000, 500), range(0, 3000, 375)):
            with Image.open(next(tiles)) as tile:
                mosaic.paste(tile.resize((500, 375)), corner)
        mosaic.save(path, quality=92)
    return paths


def _import_seconds(folder: Path, count: int) -> float:
    corel = read_collection(real_data("corel5k"))
    folder.mkdir()
    lines = ["image,tags"]
    for number, row in zip(range(count), cycle(range(len(corel.photos)))):
        (folder / f"{number}.jpg").symlink_to(corel.root.resolve() / corel.photos[row])
        lines.append(f"{number}.jpg,{'|'.join(corel.labels.tags_of(row))}")
    (folder / "labels.csv").write_text("\n".join(lines))
    # With no test set given, every photo is checked. Two passes leave numba's start-up out.
    return cpu_seconds(lambda: read_collection(folder), repeats=2 if count <= 5_000 else 1)
