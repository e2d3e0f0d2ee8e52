"""Reading photos and their labels, short of decoding every photo."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path
from posixpath import basename, dirname

import numpy as np

from labelpond.annotation.labels import Split
from labelpond.annotation.reading import Collection, check_photo, hold_out, read_collection
from labelpond.annotation.reading.photos import decode_photo, has_photo_content
from labelpond.errors import InputError
from labelpond.files import sha256_of
from labelpond.progress import Progress
from labelpond_web.datasets.importing.arrivals import ItemFile, folder_for, settle
from labelpond_web.datasets.importing.dicom_beside_photos import hide_patients, redacted
from labelpond_web.datasets.importing.imports import storable
from labelpond_web.datasets.importing.photo_change import DatasetPhotos, PhotoPlan, work_out_change
from labelpond_web.datasets.models import Import
from labelpond_web.datasets.server_files import stamp_of
from labelpond_web.datasets.staging import JsonFolder
from labelpond_web.datasets.summaries import PhotoSummary, Sample
from labelpond_web.datasets.truth import PhotoTruth
from labelpond_web.datasets.truth.effects import effects_of
from labelpond_web.datasets.truth.files import save_truth
from labelpond_web.datasets.truth.naming import ConceptFinder
from labelpond_web.datasets.truth.photo_labels import concept_counts

SAMPLES = 18
MOST_DECODED = 500  # past this many photos, the preview reads only their headers
HEADERS_ONLY = "A photo that turns out to be cut short will be left out, and named in the report."
FOLDER_LABELS = "folders"  # the id of that source of labels
UNUSED_ID = 2**62  # for photos that have no row yet


def write_plan(imported: Import, folder: JsonFolder, progress: Progress) -> PhotoSummary:
    identities, held = hide_patients(imported.staging), DatasetPhotos(imported)
    known = {file.name: file.pk for file in held.files if not file.is_removed}
    found = _read(imported, held, list(known))
    own = [path for path in found.photos if path not in known or (found.root / path).exists()]
    if not (own or found.labels.split.any()):
        raise InputError("No photos were found, and no labels for those in the dataset.")
    files = list(_identified(imported, found.root, own, held, progress))
    prefix = folder_for(_wrapper(imported, found), held.files, files, imported.choices.replace)
    files = [replace(file, name=prefix + file.name) for file in files]
    arrivals = dict(
        zip(own, settle(held.files, files, imported.choices.replace, True), strict=True)
    )
    ids = {path: pk for path, pk in known.items() if path not in arrivals}
    ids |= {path: arrival.pk for path, arrival in arrivals.items() if arrival.is_known}
    plan = PhotoPlan(
        root=str(found.root.relative_to(imported.staging.files)),
        folder=prefix,
        rows=[arrivals[path].new.name if path in arrivals else ids[path] for path in found.photos],
        unchanged=[astuple(each.new)[1:5] for each in arrivals.values() if each.is_known],
        to_check=[(path, found.metadata.get(path, {})) for path in own if path not in ids],
        known_metadata={
            ids[path]: dict(found.metadata[path]) for path in ids.keys() & found.metadata
        },
        has_test_set=Split.TEST in found.labels.split,
        has_sidecars=found.has_sidecars,
        replaces_tags=not found.declares_concepts,
        labels_only_new=_is_guess(imported, found) and bool(held.truth.vocabulary.ids),
    )
    said = PhotoTruth.of(found.labels, _stated_sides(imported, found, held))
    folder.write("photos", vars(plan))  # `model_dump` would copy every photo's columns
    problems = redacted(found.problems, identities) if identities else found.problems
    folder.write("problems", list(map(astuple, problems)))
    save_truth(said, folder.folder / "labels")
    summary = PhotoSummary(
        notes=list(map(storable, found.notes)),
        source=found.source,
        alternatives=list(found.alternatives),
        separator=found.separator,
        absent=found.absent,
        columns=sorted(set().union(*found.metadata.values())),
        has_dicom=identities is not None,
        has_split=bool(said.sides.values.any()),
    )
    if imported.choices.preview:
        unreadable = _unreadable(found.root, [path for path, _ in plan.to_check], progress)
        if len(plan.to_check) > MOST_DECODED:
            summary.notes.append(HEADERS_ONLY)
        summary.unreadable = [(storable(path), storable(why)) for path, why in unreadable.items()]
        readable = {path: each for path, each in arrivals.items() if path not in unreadable}
        _describe(summary, imported, found, set(readable), set(unreadable), folder)
        if held.files:
            sent = [arrival.new for arrival in readable.values()]
            change = work_out_change(imported, plan, said, held, sent)
            summary.effects = effects_of(
                held.truth, change.patch, change.conflicts, has_sides=summary.has_split
            )
            summary.clashes = sum(arrival.is_renamed for arrival in change.arrivals)
    return summary


def _read(imported: Import, held: DatasetPhotos, known: list[str]) -> Collection:
    """Read the photos and their labels.

    The split waits for the import, which finds the duplicates.
    """
    files, options = imported.staging.files, imported.choices.labels
    found = read_collection(files, options=options, test_share=0, known=known)
    vocabulary = held.truth.vocabulary
    if _is_guess(imported, found) and vocabulary.ids:
        finder = ConceptFinder(vocabulary, finds_dropped=True)
        folders = {basename(dirname(name)) for name in known}.union(found.labels.concepts)
        if all(finder.find(name) is None for name in folders):
            options = options.model_copy(update={"source": "none"})
            return read_collection(files, options=options, test_share=0, known=known)
    return found


def _is_guess(imported: Import, found: Collection) -> bool:
    """Folders' names are taken for labels whenever there are no others."""
    return found.source == FOLDER_LABELS and imported.choices.labels.source is None


def _stated_sides(imported: Import, found: Collection, held: DatasetPhotos) -> np.ndarray:
    """Return the split that the files state.

    Files that call every photo "train" give no split, unless the dataset has a test set.
    """
    has_test_set = Split.TEST in found.labels.split or Split.TEST in held.truth.split
    if found.stated_split is None or imported.choices.labels.split == "seeded" or not has_test_set:
        return np.zeros_like(found.labels.split)
    return found.stated_split


def _wrapper(imported: Import, found: Collection) -> list[str]:
    """List the folders around an addition, less the one that an earlier import has dropped."""
    if not (imported.dataset and imported.dataset.current):
        return []
    parts = found.root.relative_to(imported.staging.files).parts
    wrapper = list(map(storable, filter(None, (basename(imported.server_folder), *parts))))
    first = imported.dataset.imports.first()
    return wrapper[1:] if first and wrapper[:1] == [first.source] else wrapper


def _identified(
    imported: Import, root: Path, paths: list[str], held: DatasetPhotos, progress: Progress
) -> Iterator[ItemFile]:
    """Hash only the files that the dataset may have. An unchanged server file needs no hash."""
    contents = {(file.location, file.stamp): file.content for file in held.files if file.location}
    sizes = {stamp.partition(" ")[0] for _, stamp in contents}
    names, is_in_place = {basename(file.name) for file in held.files}, bool(imported.server_folder)
    for index, path in enumerate(paths):
        progress(index / len(paths))
        location = os.readlink(root / path) if is_in_place else ""  # noqa: PTH115
        stamp = location and stamp_of(location)
        content = contents.get((location, stamp), "")
        if not content and (basename(path) in names or stamp.partition(" ")[0] in sizes):
            with suppress(OSError):  # the import reports it
                content = sha256_of(root / path)
        yield ItemFile(UNUSED_ID + index, storable(path), content, location, stamp)


def _unreadable(root: Path, paths: list[str], progress: Progress) -> dict[str, str]:
    """Return the reason for each file that the import will not be able to decode."""
    reasons = {}
    for done, path in enumerate(paths):
        progress(done / len(paths))
        if len(paths) > MOST_DECODED and has_photo_content(root / path):
            continue
        try:
            decode_photo(root / path, longest_side=64)
        except InputError as error:
            reasons[path] = str(error)
    return reasons


def _describe(
    summary: PhotoSummary,
    imported: Import,
    found: Collection,
    sent: set[str],
    unreadable: set[str],
    folder: JsonFolder,
) -> None:
    """Add the counts, and an even spread of the photos that were sent, with their tags."""
    is_readable = np.array([path not in unreadable for path in found.photos])
    labels = replace(found.labels, split=found.labels.split * is_readable)
    likely = hold_out(labels, imported.choices.test_share, imported.choices.seed)
    summary.concepts = concept_counts(likely)
    summary.counts = (
        [("Photos", len(sent))]
        if sent
        else [("Photos labelled", int(np.count_nonzero(labels.split)))]
    )
    summary.counts.append(("Concepts", len(labels.concepts)))
    if not imported.dataset:  # where photos have sides already, the effects say which change
        summary.counts += [(s.name.title(), len(likely.rows(s))) for s in (Split.TRAIN, Split.TEST)]
    rows = [row for row, path in enumerate(found.photos) if path in sent]
    for index, row in enumerate(rows[:: max(1, len(rows) // SAMPLES)][:SAMPLES]):
        path, picture = found.photos[row], None
        with suppress(InputError):
            thumbnail = check_photo(found.root / path).thumbnail
            (folder.folder / f"{index}.jpg").write_bytes(thumbnail)
            picture = index
        tags = labels.tags_of(row) if labels.split[row] else None
        summary.samples.append(Sample(storable(path), tags, picture))
