"""Descriptors against LIRE, on the 100 photos of voc100.

One thread, CPU time, decoding excluded. LIRE needs Java and is not run here: its times were
measured once on these photos, after warm-up, in units of Pillow's `Image.open(p).convert("RGB")`.
That unit is timed again in this run. Each row starts from bare pixels, so it pays for every shared
step that it needs.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from benchmarks.harness import Check, cpu_seconds, real_data
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.picture import Picture
from labelpond.annotation.reading import decode_photo

LIRE_DECODES = {
    "cedd": 1.5,
    "fcth": 2.5,
    "fuzzy-color": 54,
    "jpeg-coefficients": 69,
    "color-layout": 0.9,
    "tamura": 65,
    "correlogram": 39,
}
FAMILIES = {"gabor": "Gabor", "grid": "All twelve grids", "cooccurrence": "Both co-occurrences"}


def run() -> Iterator[Check]:
    paths = sorted(real_data("voc100/images").rglob("*.jpg"))
    photos = [decode_photo(path) for path in paths]

    def decode() -> None:
        for path in paths:
            Image.open(path).convert("RGB")

    def decodes(names: Sequence[str]) -> float:
        return cpu_seconds(partial(_describe, photos, names)) / cpu_seconds(decode)

    with threadpool_limits(1):
        yield Check("One Pillow decode", f"{1000 * cpu_seconds(decode) / len(paths):.2f} ms")
        together = decodes(list(LIRE_DECODES))
        measured = _beside_lire(together, sum(LIRE_DECODES.values()))
        yield Check("The seven together", measured, "at most 15 decodes", together <= 15)
        for name, lire in LIRE_DECODES.items():
            ours = decodes([name])
            yield Check(f"`{name}`", _beside_lire(ours, lire), "2 times faster", 2 * ours <= lire)
        for prefix, title in FAMILIES.items():
            ours = decodes([name for name in DESCRIPTORS if name.startswith(prefix)])
            yield Check(title, f"{ours:.2f} decodes", "at most 10 decodes", ours <= 10)


def _describe(photos: Sequence[np.ndarray], names: Sequence[str]) -> None:
    for rgb in photos:
        picture = Picture(rgb)
        for name in names:
            DESCRIPTORS[name].describe(picture)


def _beside_lire(ours: float, lire: float) -> str:
    return f"{ours:.2f} decodes; LIRE {lire:.3g}: {lire / ours:.1f} times faster"
