"""Exporting a version of a dataset, or a part of it."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Annotated, Any, Literal
from zipfile import ZipFile

import numpy as np
from django.http import FileResponse, HttpResponseBase, QueryDict, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from pydantic import BaseModel, Field
from scipy import sparse

from labelpond.annotation import exporting
from labelpond.annotation.exporting import EXPORT_FORMATS, ExportFormat, LabelExport
from labelpond.errors import InputError
from labelpond.segmentation.nnunet import raw_dataset
from labelpond_web.datasets.changes import current_version
from labelpond_web.datasets.models import Dataset, Kind, Version
from labelpond_web.datasets.photos import photos_in_order
from labelpond_web.datasets.truth import PhotoLabels, Source
from labelpond_web.datasets.truth.naming import RunConcepts
from labelpond_web.explore.filters import PhotoFilters
from labelpond_web.explore.matching import find_matches
from labelpond_web.exports.streaming import zip_stream
from labelpond_web.jobs import disk
from labelpond_web.results.annotation.tagging import Tagging
from labelpond_web.runs.models import Run

SCAN_FORMAT = "nnunet"
PHOTOS_PER_CHUNK = 10_000
Id = Annotated[int, Field(gt=0, lt=2**31)]
Members = Iterator[tuple[str, Path | bytes]]

MARKED_AS = np.full(max(Source) + 1, exporting.ExportedSource.PERSON, np.int8)
MARKED_AS[[Source.IMPORT, Source.ACCEPTED]] = 0, exporting.ExportedSource.ACCEPTED


class ExportOptions(BaseModel):
    format: str = Field(
        "", description=f"For photos, one of {', '.join(EXPORT_FORMATS)}; for scans, {SCAN_FORMAT}."
    )
    version: Id | None = Field(None, description="Its number. By default, the latest.")
    files: bool = Field(False, description="Whether the photos or scans come too, in a zip.")
    run: Id | None = Field(None, description="A run whose tags fill the unknown answers.")
    concept: str = Field("", description="Only the photos with this tag.")
    split: Literal["", "train", "test", "unlabelled"] = ""
    name: str = Field("", description="Only the photos or cases with this text in their names.")
    view: str = Field(
        "", description="Only the photos that the browser shows for this query string."
    )


def export(dataset: Dataset, options: ExportOptions) -> HttpResponseBase:
    """Answer with the label file, or with a zip."""
    formats = list(EXPORT_FORMATS) if dataset.kind == Kind.PHOTOS else [SCAN_FORMAT]
    if (format := options.format or formats[0]) not in formats:
        raise InputError(f"The format of {dataset.kind} must be one of: {', '.join(formats)}.")
    # This comes before the draft becomes a version, whose duplicates would have to be found anew.
    photo_ids = matching_photos(dataset, options) if dataset.kind == Kind.PHOTOS else np.zeros(0)
    if options.version is None:
        version = current_version(dataset)
    else:
        version = get_object_or_404(dataset.versions, number=options.version)
    if dataset.kind == Kind.SCANS:
        return _zip_response(version, _scan_members(version, options))
    known = version.photo_labels
    rows = np.flatnonzero(np.isin(known.photo_ids, photo_ids))
    if not len(rows):
        raise InputError("No photo matches, so there is nothing to export.")
    run = get_object_or_404(dataset.runs, pk=options.run) if options.run else None
    chosen, labels = EXPORT_FORMATS[format], _label_export(dataset, known, rows, run)
    if options.files:
        # A missing server file is reported now, since a download cannot say why it stops.
        paths = [photo.file().path for photo in _photos(known.photo_ids[rows])]
        return _zip_response(version, _photo_members(chosen, labels, paths))
    file = TemporaryFile(dir=_scratch())  # noqa: SIM115  (the response closes it)
    chosen.write(file, labels)
    file.seek(0)
    return FileResponse(
        file, content_type=chosen.media_type, as_attachment=True, filename=chosen.file_name
    )


def matching_photos(dataset: Dataset, options: ExportOptions) -> np.ndarray:
    own = PhotoFilters(version=options.version, split=options.split, name=options.name.strip())
    ids = find_matches(
        dataset, own.changed(concept=[options.concept] if options.concept else None)
    ).photo_ids
    if options.view:
        view = PhotoFilters.from_query(QueryDict(options.view)).changed(version=options.version)
        ids = ids[np.isin(ids, find_matches(dataset, view).photo_ids)]
    return ids


def _label_export(
    dataset: Dataset, known: PhotoLabels, rows: np.ndarray, run: Run | None
) -> LabelExport:
    stored = dataset.photos.values_list("pk", "path", "metadata").iterator()
    wanted, none = set(known.photo_ids[rows].tolist()), dict[str, str]()
    details = {pk: (path, metadata or none) for pk, path, metadata in stored if pk in wanted}
    paths, metadata = zip(*map(details.__getitem__, known.photo_ids[rows].tolist()), strict=True)
    sources = known.sources[rows]
    sources.data = MARKED_AS[sources.data]
    run_tags = _run_tags(run, known, rows) if run else None
    return LabelExport(paths, known.labels.take(rows), sources, run_tags, metadata)


def _run_tags(run: Run, known: PhotoLabels, rows: np.ndarray) -> sparse.csr_array:
    """Line a run's tags up with the labels. Its photos and concepts may have changed since."""
    if not run.job.is_done:
        raise InputError(f"{run} has not finished.")
    tagging = Tagging(run)
    concepts = RunConcepts(tagging.known.vocabulary, known.vocabulary)
    ids = map(concepts.find, tagging.prediction.concepts)
    columns = np.array([-1 if each is None else known.vocabulary.columns[each] for each in ids])
    tagged, given = np.nonzero(tagging.prediction.decided)
    places = np.stack([known.rows_of(tagging.photo_ids)[tagged], columns[given]])
    places = places[:, (places >= 0).all(axis=0)]
    return sparse.csr_array((np.ones(places.shape[1], bool), places), known.sources.shape)[rows]


def _photos(ids: np.ndarray) -> Iterator[Any]:
    for start in range(0, len(ids), PHOTOS_PER_CHUNK):
        yield from photos_in_order(ids[start : start + PHOTOS_PER_CHUNK])


def _photo_members(chosen: ExportFormat, labels: LabelExport, paths: list[Path]) -> Members:
    with TemporaryDirectory(dir=_scratch()) as folder:
        with (written := Path(folder) / chosen.file_name).open("wb") as file:
            chosen.write(file, labels)
        if written.suffix == ".zip":  # sidecars belong beside their photos
            with ZipFile(written) as sidecars:
                yield from ((name, sidecars.read(name)) for name in sidecars.namelist())
        else:
            yield chosen.file_name, written
    for name, path in zip(labels.photos, paths, strict=True):
        yield chosen.photo_folder + name, path


def _scan_members(version: Version, options: ExportOptions) -> Members:
    references = version.references.select_related("case").prefetch_related("case__scans")
    text = options.name.strip().casefold()
    cases = [each.files() for each in references if text in each.case.name.casefold()]
    if not cases:
        raise InputError("No case matches, so there is nothing to export.")
    name, schema = version.dataset.name, version.schema

    def members() -> Members:
        with TemporaryDirectory(dir=_scratch()) as folder:
            yield from raw_dataset(name, cases, schema, Path(folder), options.files)

    return members()


def _zip_response(version: Version, members: Members) -> StreamingHttpResponse:
    name = f"{slugify(version.dataset.name) or 'dataset'}-version-{version.number}.zip"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(zip_stream(members), "application/zip", headers=headers)


def _scratch() -> Path:
    (folder := disk.scratch_folder("drafts")).mkdir(parents=True, exist_ok=True)
    return folder
