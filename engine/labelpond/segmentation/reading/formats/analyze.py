"""A `.hdr` with its `.img`: Analyze 7.5, or NIfTI kept as a pair."""

from pathlib import Path

from nibabel import Nifti1Header, Nifti2Header, Spm2AnalyzeHeader
from nibabel.volumeutils import apply_read_scaling

from labelpond.segmentation.reading.formats import nifti
from labelpond.segmentation.reading.formats.geometry import Geometry, checked_shape
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.volume import Volume


def geometry(source: VolumeSource) -> Geometry:
    header = _read_header(source.path)
    if isinstance(header, Nifti1Header):
        return nifti.geometry_of(header)
    return Geometry(checked_shape(header.get_data_shape()), header.get_best_affine())


def read(source: VolumeSource) -> list[Volume]:
    header, found = _read_header(source.path), geometry(source)
    with nifti.opened(data_file(source.path)) as file:
        file.seek(header.get_data_offset())
        data = nifti.read_voxels(file, found, header.get_data_dtype())
    return found.volumes(apply_read_scaling(data, *header.get_slope_inter()))


def data_file(header: Path) -> Path:
    stem = header.name[: header.name.lower().rindex(".hdr")]
    files = [header.with_name(stem + suffix) for suffix in (".img", ".img.gz", ".IMG")]
    return next(filter(Path.exists, files), files[0])


def _read_header(path: Path) -> Spm2AnalyzeHeader | Nifti1Header:
    with nifti.opened(path) as file:
        start = file.read(Nifti2Header.sizeof_hdr)
    if header := nifti.header_in(start):
        return header
    analyze = Spm2AnalyzeHeader(start[: Spm2AnalyzeHeader.sizeof_hdr], check=False)
    analyze.check_fix(logger=nifti.REPAIRS)
    return analyze
