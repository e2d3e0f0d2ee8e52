"""Turning photos, labels and vectors in memory into the files that the readers take."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from labelpond.errors import InputError
from labelpond.public.paths import existing
from labelpond.spreadsheets import write_csv


def photo_file(photo: Any, spare_path: Path) -> Path:
    """Return a photo's own file, or write a PIL image or an array of pixels to `spare_path`."""
    if isinstance(photo, str | os.PathLike):
        return existing(photo)
    if not isinstance(photo, Image.Image):
        pixels = np.asarray(photo)
        if pixels.dtype.kind == "f" and pixels.size and 0 <= pixels.min() <= pixels.max() <= 1:
            pixels = np.rint(pixels * 255).astype(np.uint8)
        if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((), (3,), (4,)) or pixels.ndim < 2:
            raise InputError("A photo's pixels are height by width by 3, as uint8 or from 0 to 1.")
        photo = Image.fromarray(pixels)
    photo.save(spare_path, "TIFF", exif=photo.getexif())
    return spare_path


def label_file(labels: Any, spare_path: Path) -> Path:
    """Return the labels' own path, or write a DataFrame, Series or mapping as a table."""
    if isinstance(labels, str | os.PathLike):
        return existing(labels)
    if hasattr(labels, "columns"):
        _write_frame(labels, spare_path)
    elif hasattr(labels, "items"):
        rows = ([os.fspath(photo), _cell(tags)] for photo, tags in labels.items())
        write_csv(spare_path, ["image", "labels"], rows)
    else:
        raise InputError("Labels are a path, a DataFrame, or a mapping from photos to their tags.")
    return spare_path


def vector_file(vectors: Any, spare_path: Path) -> Path:
    """Return the vectors' own path, or write an array, a DataFrame or a mapping as npz."""
    if isinstance(vectors, str | os.PathLike):
        return existing(vectors)
    arrays: dict[str, Any] = {"vectors": vectors}
    if isinstance(vectors, Mapping):
        arrays = {"images": list(map(os.fspath, vectors)), "vectors": list(vectors.values())}
    elif hasattr(vectors, "columns"):
        texts = vectors.select_dtypes(exclude="number")
        names = texts.iloc[:, 0] if len(texts.columns) else vectors.index
        arrays = {"vectors": vectors.select_dtypes("number")}
        if names.dtype.kind not in "iu":
            arrays["images"] = list(map(str, names))
    np.savez(spare_path, allow_pickle=False, **arrays)
    return spare_path


def _write_frame(frame: Any, path: Path) -> None:
    if frame.index.name or frame.index.dtype.kind not in "iu":  # the index names the photos
        frame = frame.rename_axis(frame.index.name or "image").reset_index()
    cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
    write_csv(path, map(str, frame.columns), ([_cell(value) for value in row] for row in cells))


def _cell(value: Any) -> Any:
    """Turn a value into a table's cell.

    A list of tags is written as JSON, which keeps any separator in a tag.
    """
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, bool | np.bool_):
        return int(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return json.dumps([str(tag) for tag in value], ensure_ascii=False)
    return value
