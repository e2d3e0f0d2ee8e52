"""Writing DICOM SEG. It copies the patient and the study from the series that it refers to."""

import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import highdicom
import numpy as np
import pydicom
from nibabel.affines import from_matvec
from pydicom.sr.codedict import codes
from pydicom.uid import generate_uid

from labelpond.errors import InputError
from labelpond.segmentation.grids import resample
from labelpond.segmentation.label_names import meaning_of, with_values
from labelpond.segmentation.reading.formats import dicom, named_errors
from labelpond.segmentation.reading.formats.dicom_frames import Slice, quietly, read_header
from labelpond.segmentation.reading.formats.geometry import LPS_TO_RAS
from labelpond.segmentation.reading.source import VolumeSource
from labelpond.segmentation.reading.values import values_in
from labelpond.segmentation.schema import Label, LabelSchema
from labelpond.segmentation.volume import Volume

ABNORMAL, TISSUE = codes.SCT.MorphologicallyAbnormalStructure, codes.SCT.Tissue
CODES = {  # a category and a type, by a label's meaning
    "": (ABNORMAL, codes.SCT.Lesion),
    "outline": (ABNORMAL, codes.SCT.Neoplasm),
    "necrosis": (ABNORMAL, codes.SCT.Necrosis),
    "oedema": (ABNORMAL, codes.SCT.Edema),
    "enhancing": (ABNORMAL, codes.NCIt.EnhancingLesion),
    "csf": (TISSUE, codes.SCT.CerebrospinalFluid),
    "grey matter": (TISSUE, codes.SCT.GrayMatter),
    "white matter": (TISSUE, codes.SCT.WhiteMatter),
}
# The standard lets these be empty, but anonymisers often remove them.
MAY_BE_EMPTY = (
    "PatientID",
    "PatientName",
    "PatientBirthDate",
    "PatientSex",
    "AccessionNumber",
    "StudyID",
    "StudyDate",
    "StudyTime",
)
REQUIRED = ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID")
SERIES_NUMBER = 900  # well after the scanner's own


def write_dicom_seg(
    mask: Volume, schema: LabelSchema, series: VolumeSource, path: Path, is_automatic: bool = True
) -> None:
    """Write the mask as it falls on the series' slices, with a segment for each label in it."""
    with named_errors(series), quietly():
        stack = dicom.stack_in(series.paths, series.frames)
        planes = np.stack([_plane(mask, each) for each in stack.slices])
        values = values_in(planes)
        every = with_values(schema, values or [1]).labels
        labels = [label for label in every if label.value in values] or [every[0]]
        numbers = np.zeros(max(label.value for label in labels) + 1, np.uint16)
        numbers[[label.value for label in labels]] = range(1, len(labels) + 1)
        distance_mm = float(np.linalg.norm(stack.geometry.affine[:3, 2]))
        paths = dict.fromkeys(each.path for each in stack.slices)
        sources = [_source(each, distance_mm) for each in paths]
        try:
            segmentation = highdicom.seg.Segmentation(
                source_images=sources,
                pixel_array=numbers[planes],
                segmentation_type="BINARY",
                segment_descriptions=[
                    _description(number, label, is_automatic)
                    for number, label in enumerate(labels, start=1)
                ],
                series_instance_uid=highdicom.UID(),
                series_number=SERIES_NUMBER,
                series_description="Labelpond segmentation",
                sop_instance_uid=highdicom.UID(),
                instance_number=1,
                manufacturer="Labelpond",
                manufacturer_model_name="Labelpond",
                software_versions=version("labelpond"),
                device_serial_number="1",
                content_label="SEGMENTATION",
                specific_character_set="ISO_IR 192",
                **(_placement(stack, distance_mm) if len(sources) < len(stack.slices) else {}),
            )
        except (AttributeError, KeyError, TypeError, ValueError):  # their texts quote the header
            raise InputError("Its headers lack what a DICOM SEG must copy from them.") from None
        segmentation.save_as(path)


def _plane(mask: Volume, onto: Slice) -> np.ndarray:
    """Return the mask's labels at a slice's pixels, rows by columns."""
    affine = LPS_TO_RAS @ from_matvec(onto.steps.T, onto.position)
    grid = Volume(np.zeros((*onto.size, 1), np.uint8), affine)
    return resample(mask, grid, labels=True).data[..., 0].T


def _source(path: Path, distance_mm: float) -> pydicom.Dataset:
    header = read_header(path)
    if missing := [keyword for keyword in REQUIRED if not header.get(keyword)]:
        raise InputError(f"It has no {missing[0]}, so a DICOM SEG cannot refer to it.")
    if not header.get("FrameOfReferenceUID"):  # the SEG's positions need one
        header.FrameOfReferenceUID = generate_uid(entropy_srcs=[header.SeriesInstanceUID])
    # Readers place slices by these, since the empty ones are left out.
    header.SpacingBetweenSlices = f"{distance_mm:.8g}"
    header.SliceThickness = header.get("SliceThickness") or header.SpacingBetweenSlices
    if not re.fullmatch(r"\d{3}[DWMY]", str(header.get("PatientAge"))):  # as anonymisers leave it
        header.pop("PatientAge", None)
    header.decode()  # the SEG has its own character set
    for keyword in MAY_BE_EMPTY:
        header.setdefault(keyword, "")
    return header


def _placement(stack: dicom.Stack, distance_mm: float) -> dict[str, Any]:
    """Place each frame, since those of an enhanced file may be in any order and of two echoes."""
    across_mm, down_mm, _ = np.linalg.norm(stack.slices[0].steps, axis=1).round(8).tolist()
    between_mm = round(distance_mm, 8)
    measures = highdicom.PixelMeasuresSequence((down_mm, across_mm), between_mm, between_mm)
    corners = (each.position.tolist() for each in stack.slices)
    positions = [highdicom.PlanePositionSequence("PATIENT", corner) for corner in corners]
    return {"pixel_measures": measures, "plane_positions": positions}


def _description(number: int, label: Label, is_automatic: bool) -> highdicom.seg.SegmentDescription:
    category, kind = CODES[label.meaning or meaning_of(label.name)]
    algorithm = highdicom.AlgorithmIdentificationSequence(
        "Labelpond", codes.cid7162.ArtificialIntelligence, version("labelpond")
    )
    return highdicom.seg.SegmentDescription(
        segment_number=number,
        segment_label=" ".join(label.name.replace("\\", "/").split()),
        segmented_property_category=category,
        segmented_property_type=kind,
        algorithm_type="AUTOMATIC" if is_automatic else "SEMIAUTOMATIC",
        algorithm_identification=algorithm,
        display_color=highdicom.color.CIELabColor.from_rgb(*bytes.fromhex(label.colour[1:])),
    )
