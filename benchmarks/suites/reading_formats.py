"""Whether other tools and Labelpond read each other's label files, and what large ones cost.

The labels are 200 random rows over 12 concepts with odd names and trees. The tools are the real
`datasets`, `fiftyone`, `label-studio-sdk` and exiftool. The Python ones run in the interpreter
named by `LABELPOND_PEERS_PYTHON`, or in this one. Costs are CPU time and peak memory of a fresh
process, for 20,000 photos with 10 tags each from a long tail of 20,000 concepts.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
from PIL import Image

from benchmarks.harness import Check, peak_bytes
from labelpond.annotation.concepts import ConceptTree
from labelpond.annotation.exporting import EXPORT_FORMATS, LabelExport
from labelpond.annotation.labels import Labels
from labelpond.annotation.reading import read_collection
from labelpond.annotation.reading.paths import path_of
from labelpond.inspection import inspect

NAMES = ["sky", "blue sky", "=1+1", "<b>&", "Paris, France", ";d", "007", "猫", "forêt"]
NAMES += ["animal|bird|crane", "machine|crane", "AC/DC"]
PHOTOS, LARGE = 200, 20_000
PEERS = Path(__file__).parents[1] / "label_tools.py"

Tags = dict[str, list[str]]


def run() -> Iterator[Check]:
    tree = ConceptTree.of_paths(map(path_of, NAMES))
    tags = np.random.default_rng(0).random((PHOTOS, len(tree))) < 0.25
    tags &= np.isin(tree.path_names, NAMES)
    tags[~tags.any(axis=1), 0] = True
    photos = [f"photo {row}.jpg" for row in range(PHOTOS)]
    export = LabelExport(photos, Labels.from_tags(tree, tags, np.ones(PHOTOS, np.uint8)))
    truth = {record.photo: record.labels for record in export.records()}
    with TemporaryDirectory() as name:
        scratch = Path(name)
        for format in ("jsonl", "fiftyone", "label-studio", "xmp"):
            _export(scratch / format, format, export)
        (scratch / "truth.json").write_text(json.dumps(truth))
        python = os.environ.get("LABELPOND_PEERS_PYTHON", sys.executable)
        subprocess.run([python, PEERS, scratch], check=True, stdout=sys.stderr)
        for tool, read in json.loads((scratch / "read.json").read_text()).items():
            yield _agreement(f"{tool} reads our export", read, truth)
        for folder in sorted((scratch / "written").iterdir()):
            read = {Path(item.path).name: item.labels for item in inspect(folder).items}
            yield _agreement(f"We read {folder.name}", read, truth)
        yield from _costs(scratch / "large")


def _export(folder: Path, format: str, export: LabelExport) -> None:
    chosen = EXPORT_FORMATS[format]
    (folder / chosen.photo_folder).mkdir(parents=True)
    for photo in export.photos:
        Image.new("RGB", (16, 16), "teal").save(folder / chosen.photo_folder / photo)
    with (folder / chosen.file_name).open("wb") as file:
        chosen.write(file, export)
    if format == "xmp":
        with ZipFile(folder / chosen.file_name) as archive:
            archive.extractall(folder)


def _agreement(name: str, read: Tags, truth: Tags) -> Check:
    same = sum(sorted(read.get(photo) or ()) == sorted(tags) for photo, tags in truth.items())
    return Check(name, f"{same} of {len(truth)} photos agree", "all", same == len(truth))


def _costs(root: Path) -> Iterator[Check]:
    root.mkdir()
    common = np.minimum(np.random.default_rng(0).zipf(1.3, (LARGE, 9)), LARGE) - 1
    lines = ["image,labels"]
    for row, columns in enumerate(common.tolist()):
        (root / f"{row}.jpg").touch()
        lines.append(f"{row}.jpg," + "|".join(f"tag{column}" for column in {row, *columns}))
    (root / "labels.csv").write_text("\n".join(lines))
    for format in (None, "csv", "jsonl"):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, peak = pool.submit(_cost, root, format).result()
        work = f"Exporting as {format}" if format else "Reading a table of"
        measured = f"{seconds:.1f} s, {peak / 1e6:.0f} MB"
        yield Check(f"{work} 20,000 by 20,000", measured, "under 400 MB", peak < 400e6)


def _cost(root: Path, format: str | None) -> tuple[float, int]:
    started = time.process_time()
    found = read_collection(root, test_share=0)
    if format:
        started = time.process_time()
        with (root.parent / format.upper()).open("wb") as file:
            EXPORT_FORMATS[format].write(file, LabelExport(found.photos, found.labels))
    return time.process_time() - started, peak_bytes()
