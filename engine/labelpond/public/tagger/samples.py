"""The forms in which an estimator is given photos: as vectors, files, images or pixels."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image
from scipy import sparse

from labelpond.annotation.cache import VectorCache
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.annotation.pipeline import PhotoFile, load_vectors
from labelpond.annotation.run import describe_files
from labelpond.errors import InputError
from labelpond.files import sha256_of
from labelpond.public.display import progress_bars
from labelpond.public.photo_inputs import photo_file


def are_photos(samples: Any) -> bool:
    if sparse.issparse(samples) or hasattr(samples, "columns") or not hasattr(samples, "__iter__"):
        return False
    if isinstance(samples, str | os.PathLike):
        raise ValueError("Give a list of photos. `labelpond.annotate` takes a folder.")
    first = next(iter(samples), ())
    return isinstance(first, str | os.PathLike | Image.Image) or np.ndim(first) == 3


def checked_vectors(samples: Any) -> np.ndarray:
    """Return float32, photos by values. The wording is that which scikit-learn's checks seek."""
    if sparse.issparse(samples):
        raise TypeError("Sparse vectors are not supported. Convert them with toarray().")
    given = np.asarray(samples)
    if given.dtype.kind == "c":
        raise ValueError("Complex data not supported.")
    if given.ndim != 2:
        raise ValueError(f"Reshape your data to photos by values. It has the shape {given.shape}.")
    if not given.size:
        what = "0 feature(s)" if len(given) else "0 sample(s)"
        raise ValueError(f"Found {what} (shape={given.shape}) while a minimum of 1 is required.")
    vectors = np.ascontiguousarray(given, np.float32)
    if not np.isfinite(vectors).all():
        raise ValueError("The vectors contain NaN or inf.")
    return vectors


def hashes_of(vectors: np.ndarray) -> tuple[str, ...]:
    """Hash each vector, so that equal vectors count as copies of one photo."""
    return tuple(hashlib.sha256(row).hexdigest() for row in vectors)


def described(photos: Any, descriptors: Sequence[Descriptor]) -> tuple[Vectors, tuple[str, ...]]:
    """Return the photos' vectors and hashes. Every photo must be readable."""
    cache = VectorCache()
    with TemporaryDirectory() as scratch, progress_bars() as stages:
        paths = [photo_file(each, Path(scratch, f"photo {n}")) for n, each in enumerate(photos)]
        files = [PhotoFile(path.name, path, sha256_of(path)) for path in paths]
        if problems := describe_files(files, descriptors, cache, stages):
            raise InputError(str(problems[0]))
        return load_vectors(files, descriptors, cache), tuple(file.sha256 for file in files)
