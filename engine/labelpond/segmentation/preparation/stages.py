"""The stages of preparation, in order."""

from collections.abc import Mapping
from dataclasses import replace

from labelpond.errors import InputError
from labelpond.segmentation.brain import foreground, has_skull, rough_brain
from labelpond.segmentation.grids import with_spacing
from labelpond.segmentation.preparation.case import PreparedCase
from labelpond.segmentation.reading.case_files import role_order
from labelpond.segmentation.volume import Volume


def prepare(scans: Mapping[str, Volume]) -> PreparedCase:
    """Prepare a case's scans, given by contrast. Raises `InputError` if the main one is blank."""
    contrast = min(scans, key=role_order)
    main = scans[contrast]
    if not foreground(main.data).any():
        raise InputError("The scan is blank: it has one intensity only.")
    with_skull = frozenset(name for name, scan in scans.items() if has_skull(with_spacing(scan)))
    if not with_skull:
        return PreparedCase(scans)
    inside = rough_brain(with_spacing(main)) if contrast in with_skull else foreground(main.data)
    return PreparedCase(scans, replace(main, data=inside), with_skull)
