"""Acquisition values, from a DICOM header or from the JSON file that dcm2niix writes."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from labelpond.segmentation.reading.contrasts import Acquisition
from labelpond.segmentation.reading.formats.dicom_frames import FrameHeader

NO_AGENT = re.compile(r"[\W0]*(ml)?|no|none|n/?a|nein|non|false|(no|without) contrast", re.I)
LARGEST_SIDECAR = 1 << 22
SEQUENCE_CODES = {"SPIN": "SE", "GRADIENT": "GR"}  # enhanced DICOM spells them out


def acquisition_in_header(frame: FrameHeader) -> Acquisition:
    """Read one frame's values, from classic or enhanced DICOM."""
    header = frame.header
    sequence = {*_codes(header.get("ScanningSequence"))}
    sequence.add(SEQUENCE_CODES.get(str(header.get("EchoPulseSequence")), ""))
    if header.get("EchoPlanarPulseSequence") == "YES":
        sequence.add("EP")
    if frame.get("MRModifierSequence", "InversionRecovery") == "YES":
        sequence.add("IR")
    image_type = frame.get("MRImageFrameTypeSequence", "FrameType") or header.get("ImageType")
    component = frame.get("MRImageFrameTypeSequence", "ComplexImageComponent")
    inversion = frame.get("MRModifierSequence", "InversionTimes") or header.get("InversionTime")
    is_given = frame.get("ContrastBolusUsageSequence", "ContrastBolusAgentAdministered") != "NO"
    is_listed = is_given and bool(header.get("ContrastBolusAgentSequence"))
    return Acquisition(
        str(header.get("SeriesDescription") or header.get("ProtocolName") or ""),
        _number(frame.get("MREchoSequence", "EffectiveEchoTime") or header.get("EchoTime")),
        _number(frame.get("MRTimingAndRelatedParametersSequence", "RepetitionTime")),
        _number(inversion),
        frozenset(sequence),
        _codes(image_type) | _codes(component),
        is_listed or _is_agent(header.get("ContrastBolusAgent")),
        _number(frame.get("MRDiffusionSequence", "DiffusionBValue")),
    )


def read_sidecar(path: Path) -> dict[str, Any]:
    """Return the fields of a scan's JSON file, or none if it is no JSON object."""
    with suppress(OSError, ValueError, RecursionError), path.open("rb") as file:
        fields = json.loads(file.read(LARGEST_SIDECAR))
        return fields if isinstance(fields, dict) else {}
    return {}


def acquisition_in_sidecar(fields: dict[str, Any]) -> Acquisition:
    """Read the acquisition values from a JSON sidecar, which gives times in seconds."""
    repetition = fields.get("RepetitionTime") or fields.get("RepetitionTimeExcitation")
    return Acquisition(
        str(fields.get("SeriesDescription") or fields.get("ProtocolName") or ""),
        1000 * _number(fields.get("EchoTime")),
        1000 * _number(repetition),
        1000 * _number(fields.get("InversionTime")),
        frozenset(re.findall(r"[A-Z]+", str(fields.get("ScanningSequence") or ""))),
        _codes(fields.get("ImageType")),
        _is_agent(fields.get("ContrastBolusAgent") or fields.get("ContrastBolusIngredient")),
    )


def _is_agent(value: Any) -> bool:
    return not NO_AGENT.fullmatch(str(value or "").strip())


def _codes(value: Any) -> frozenset[str]:
    """Return the values of a field that may hold none, one or several."""
    is_several = hasattr(value, "__iter__") and not isinstance(value, str)
    return frozenset(str(each).upper() for each in (value if is_several else [value]) if each)


def _number(value: Any) -> float:
    """Return a positive number, or 0 for anything else."""
    with suppress(TypeError, ValueError, OverflowError):
        return float(value) if 0 < float(value) < 1e6 else 0
    return 0
