"""FreeSurfer's MGH and MGZ."""

import io

from nibabel.freesurfer.mghformat import DATA_OFFSET, MGHHeader, header_dtype

from labelpond.segmentation.reading.formats import nifti
from labelpond.segmentation.reading.formats.geometry import Geometry, checked_shape
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.volume import Volume


def geometry(source: VolumeSource) -> Geometry:
    with nifti.opened(source.path) as file:
        return _geometry_of(_read_header(file))


def read(source: VolumeSource) -> list[Volume]:
    with nifti.opened(source.path) as file:
        header = _read_header(file)
        found = _geometry_of(header)
        return found.volumes(nifti.read_voxels(file, found, header.get_data_dtype()))


def _read_header(file: io.BufferedIOBase) -> MGHHeader:
    """Read the header without the footer, which nibabel would unpack the whole file to reach."""
    return MGHHeader(file.read(DATA_OFFSET)[: header_dtype.itemsize], check=False)


def _geometry_of(header: MGHHeader) -> Geometry:
    return Geometry(checked_shape(header.get_data_shape()), header.get_affine())
