"""Small DICOM files of an invented patient."""

import numpy as np
import pydicom
from pydicom.uid import MRImageStorage, generate_uid

SLICES = np.random.default_rng(0).integers(0, 4000, (6, 4, 5)).astype(np.uint16)
PATIENT = {"PatientName": "Zümmy^Testa", "PatientID": "QX77301", "PatientBirthDate": "19610203"}
AXIAL = np.eye(3)


def dataset(**fields):
    made = pydicom.Dataset()
    made.update(fields)
    return made


def header(pixels, photometric="MONOCHROME2", **fields):
    file = dataset(SpecificCharacterSet="ISO_IR 192", Modality="MR", SOPClassUID=MRImageStorage)
    file.update({"StudyInstanceUID": "1.2", "InstanceNumber": 1, **PATIENT, **fields})
    file.set_pixel_data(pixels, photometric, 16)
    return file


def write_series(folder, axes=AXIAL, slices=SLICES, numbers=range(6), **fields):
    """With file names that are not in the slices' order."""
    folder.mkdir(parents=True, exist_ok=True)
    fields = {"SeriesInstanceUID": generate_uid(), "PixelSpacing": [2, 0.5], **fields}
    paths = [folder / f"{fields.get('SeriesNumber', 0)}{n // 6 * 6 + n * 5 % 6}" for n in numbers]
    for number, path in zip(numbers, paths, strict=True):
        file = header(slices[number], **fields)
        file.ImageOrientationPatient = axes[:2].ravel().round(8).tolist()
        file.ImagePositionPatient = (axes[2] * 3 * number + [7, 8, 9]).round(6).tolist()
        file.save_as(path, enforce_file_format=True)
    return paths
