"""Cases as the raw dataset that nnU-Net (version 2) trains on."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from labelpond.segmentation.grids import resample, same_grid
from labelpond.segmentation.reading import CaseFiles, read_volume, write_volume
from labelpond.segmentation.schema import LabelSchema
from labelpond.segmentation.volume import Volume

SUFFIX = ".nii.gz"


def raw_dataset(
    name: str, cases: Sequence[CaseFiles], schema: LabelSchema, scratch: Path, with_scans: bool
) -> Iterator[tuple[str, Path]]:
    """Yield each file's name in the layout, and a path that holds it until the next is yielded.

    nnU-Net needs every case to have every channel on one grid, and labels numbered from 1 with no
    gap. So the channels are the contrasts that most cases have, and other scans, with the cases
    that lack a channel, go under `other/`. Cases with no mask go under `imagesTs/`.
    """
    uses = Counter(contrast for case in cases for contrast in case.scans)
    channels = [each for each in uses if uses[each] > len(cases) / 2] or list(uses)[:1]
    values = sorted(schema.values)
    renumbered = np.zeros(2**16, np.min_scalar_type(len(values)))
    renumbered[values] = range(1, len(values) + 1)
    training = [case for case in cases if case.mask and case.scans.keys() >= set(channels)]
    names = {label.value: label.name for label in schema.labels}
    description = {
        "name": name,
        "channel_names": {str(number): contrast for number, contrast in enumerate(channels)},
        "labels": {"background": 0} | {names[value]: int(renumbered[value]) for value in values},
        "numTraining": len(training),
        "file_ending": SUFFIX,
    }
    (scratch / "dataset.json").write_text(json.dumps(description, indent=2) + "\n")
    yield "dataset.json", scratch / "dataset.json"
    for case in cases:
        yield from _case_files(case, channels, renumbered, scratch / f"file{SUFFIX}", with_scans)


def _case_files(
    case: CaseFiles, channels: list[str], renumbered: np.ndarray, path: Path, with_scans: bool
) -> Iterator[tuple[str, Path]]:
    stem, is_whole = case.name.replace("/", "_"), case.scans.keys() >= set(channels)
    grid = read_volume(next(iter(case.scans.values())))
    if case.mask:
        mask = _on_grid(read_volume(case.mask), grid, labels=True)
        write_volume(replace(mask, data=renumbered[mask.data.astype(np.uint16)]), path)
        yield f"labelsTr/{stem}{SUFFIX}" if is_whole else f"other/{stem}_seg{SUFFIX}", path
    for contrast, file in case.scans.items() if with_scans else ():
        scan, name = read_volume(file), f"other/{stem}_{contrast.replace('/', '_')}{SUFFIX}"
        if is_whole and contrast in channels:
            folder, scan = "imagesTr" if case.mask else "imagesTs", _on_grid(scan, grid)
            name = f"{folder}/{stem}_{channels.index(contrast):04}{SUFFIX}"
        write_volume(scan, path)
        yield name, path


def _on_grid(volume: Volume, grid: Volume, labels: bool = False) -> Volume:
    if same_grid(volume, grid):
        return replace(volume, affine=grid.affine)
    return resample(volume, grid, labels=labels)
