"""A case's scans as the array that a network takes."""

from dataclasses import replace

import numpy as np
from nibabel import orientations
from nibabel.affines import from_matvec

from labelpond.errors import InputError
from labelpond.segmentation.grids import bounding_box, crop, resample, with_spacing
from labelpond.segmentation.methods.network.description import NetworkDescription
from labelpond.segmentation.preparation import PreparedCase
from labelpond.segmentation.volume import Volume

MOST_VOXELS = 400**3


def network_input(
    case: PreparedCase, main: str, description: NetworkDescription
) -> tuple[np.ndarray, Volume]:
    """Return float32 channels, one for each of the case's scans in order, and their grid."""
    scans = {contrast: with_spacing(scan) for contrast, scan in case.scans.items()}
    if description.strip_skull and case.brain:
        scans = {c: replace(scan, data=scan.data * case.brain_on(c)) for c, scan in scans.items()}
    grid = _grid(scans[main], description)
    channels = np.array([resample(scan, grid).data for scan in scans.values()], np.float32)
    if description.crop and channels.any():
        box = bounding_box(np.abs(channels).max(axis=0) > 0)
        channels, grid = channels[:, *box], crop(grid, box)
    return np.array([_normalised(each, description.normalisation) for each in channels]), grid


def _grid(scan: Volume, description: NetworkDescription) -> Volume:
    """Return an empty volume over the scan's field of view, with the network's axes and spacing."""
    turn = orientations.ornt_transform(
        orientations.io_orientation(scan.affine), orientations.axcodes2ornt(description.orientation)
    )
    turned = Volume(
        orientations.apply_orientation(scan.data, turn),
        scan.affine @ orientations.inv_ornt_aff(turn, scan.data.shape),
    )
    step, size = np.array(description.spacing_mm) / turned.spacing_mm, np.array(turned.data.shape)
    shape = np.rint(size / step).clip(1).astype(int)
    if shape.prod() > MOST_VOXELS:
        raise InputError(f"At the network's spacing the scan would have {shape.prod():,} voxels.")
    first = ((size - 1) - (shape - 1) * step) / 2
    return Volume(np.zeros(shape, np.uint8), turned.affine @ from_matvec(np.diag(step), first))


def _normalised(channel: np.ndarray, normalisation: str) -> np.ndarray:
    if normalisation == "none" or not channel.any():
        return channel
    if normalisation == "min-max":
        return (channel - channel.min()) / (np.ptp(channel) or np.float32(1))
    counted = channel != 0 if normalisation == "zscore-nonzero" else np.ones(channel.shape, bool)
    values = channel[counted]
    return (channel - values.mean()) / (values.std() or np.float32(1)) * counted
