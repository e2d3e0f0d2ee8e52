"""What changed between two visits of one patient."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from labelpond.segmentation.grids import points_of, sample, within
from labelpond.segmentation.lesions.measuring import lesion_map
from labelpond.segmentation.outcome import CaseOutcome, LesionChanges, VisitChange
from labelpond.segmentation.patients import days_between, patient_of, visit_order
from labelpond.segmentation.preparation.stages import align_visits
from labelpond.segmentation.schema import Region
from labelpond.segmentation.volume import Volume

SAME_PLACE_MM = 3  # lesions this close are the same one: alignment and thick slices err by as much


@dataclass(frozen=True)
class Visit:
    case: str
    scan: Volume
    labels: np.ndarray  # on the scan's grid


def successive_visits(outcomes: Iterable[CaseOutcome]) -> list[tuple[str, str]]:
    """Pair each segmented case that has volumes with its patient's previous one, earlier first."""
    names = sorted((each.case for each in outcomes if each.has_volumes), key=visit_order)
    latest: dict[str, str] = {}
    pairs = []
    for name in names:
        if previous := latest.get(patient_of(name)):
            pairs.append((previous, name))
        latest[patient_of(name)] = name
    return pairs


def compare_visits(
    earlier: Visit,
    later: Visit,
    regions: Sequence[tuple[Region, Region]],
    to_later: np.ndarray | None = None,
) -> VisitChange:
    """Align two visits, and find the lesions of these regions that only one of them has.

    Each region is given in the earlier and in the later mask's values. `to_later` is the alignment,
    if it is known. A lesion outside the other visit's field of view is neither new nor vanished.
    """
    if to_later is None:
        to_later = align_visits(later.scan, earlier.scan)
    before = Volume(earlier.labels, to_later @ earlier.scan.affine)
    after = Volume(later.labels, later.scan.affine)
    changes = {}
    for earlier_region, region in regions:
        old = replace(before, data=earlier_region.of(before.data))
        new = replace(after, data=region.of(after.data))
        changes[region.name] = LesionChanges(new=_absent(new, old), vanished=_absent(old, new))
    return VisitChange(
        previous=earlier.case,
        days=days_between(earlier.case, later.case),
        from_previous=to_later.tolist(),
        lesions=changes,
    )


def _absent(mask: Volume, other: Volume) -> list[int]:
    """List the numbers of the mask's lesions that the other visit covers, but does not mark."""
    numbers = lesion_map(mask)
    points_mm, owners = points_of(numbers), numbers.data[numbers.data > 0]
    if not len(owners):
        return []
    near = replace(other, data=within(other.data, SAME_PLACE_MM, other.spacing_mm).view(np.uint8))
    marked, seen = sample(near, points_mm)
    listed = np.arange(1, owners.max() + 1)
    is_absent = ndimage.maximum(marked * seen, owners, listed) < 0.5
    return listed[is_absent & (ndimage.mean(seen, owners, listed) > 0.5)].tolist()
