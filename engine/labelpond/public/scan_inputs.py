"""Finding the cases among paths, nibabel images and arrays."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel.spatialimages import SpatialImage

from labelpond.errors import InputError, Problem, because_of
from labelpond.public.paths import existing, folder_of
from labelpond.segmentation.reading import CaseFiles, VolumeSource, find_cases

LONE_CASE = "case"
NO_GEOMETRY = (
    "An array has no voxel size or orientation. Wrap it as nibabel.Nifti1Image(array, affine)."
)


def cases_in(scans: Any, scratch: Path) -> tuple[list[CaseFiles], list[Problem]]:
    """Return the cases, and the files that were left out. Images are written under `scratch`."""
    scratch.mkdir()
    if isinstance(scans, SpatialImage) and scans.get_filename() and not scans.in_memory:
        scans = scans.get_filename()  # its name may say its contrast
    if isinstance(scans, str | os.PathLike):
        folder, unpacked = folder_of(scans, scratch)
        cases, problems = find_cases(folder)
        if not cases:
            raise because_of(f"No scans found in {scans}.", problems)
        return cases, [*unpacked, *problems]
    if not isinstance(scans, Mapping):
        scans = {"scan": scans}
    if not scans or not all(isinstance(case, Mapping) for case in scans.values()):
        scans = {LONE_CASE: scans}
    numbered = enumerate(scans.items())
    return [_case(str(name), roles, scratch / str(n)) for n, (name, roles) in numbered], []


def _case(name: str, roles: Mapping[str, Any], folder: Path) -> CaseFiles:
    if Path(name).name != name:
        raise InputError(f"A case's name becomes a file's, so it cannot be {name!r}.")
    folder.mkdir()
    files = (_file(image, folder / f"{n}.nii") for n, image in enumerate(roles.values()))
    sources = map(VolumeSource.of, files)
    return CaseFiles.from_roles(name, zip(map(str.lower, roles), sources, strict=True))


def _file(image: Any, spare_path: Path) -> Path:
    if isinstance(image, np.ndarray):
        raise InputError(NO_GEOMETRY)
    if isinstance(image, str | os.PathLike):
        if str(image).lower().endswith((".nii", ".nii.gz")):
            return existing(image)
        raise InputError(f"Name NIfTI files here, or pass the folder that holds {image}.")
    if not isinstance(image, SpatialImage):
        raise InputError("Scans are a path, a nibabel image, or a mapping from contrasts to those.")
    nibabel.Nifti1Image.from_image(image).to_filename(spare_path)
    return spare_path
