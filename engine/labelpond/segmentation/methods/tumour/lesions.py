"""From evidence to shapes: candidates, the band around them, and their outlines."""

import numpy as np
from scipy import ndimage

from labelpond.segmentation.grids import bounding_box, crop, resample
from labelpond.segmentation.methods.tumour.evidence import WORKING_MM, Evidence
from labelpond.segmentation.volume import Volume

# A blob with less than this share of the strongest one's evidence is usually an artefact.
LEAST_SHARE = 0.1


def find_candidates(evidence: Evidence, level: float, least_diameter_mm: float) -> np.ndarray:
    """The blobs whose coarse score passes `level`: none in a healthy brain."""
    blobs, _ = ndimage.label(evidence.coarse > level)
    sizes = np.bincount(blobs.ravel())
    strengths = np.bincount(blobs.ravel(), (evidence.coarse - level).clip(0).ravel())
    across = (least_diameter_mm / evidence.grid.spacing_mm).clip(1, blobs.shape)
    strengths[sizes < np.prod(across) * np.pi / 6] = 0  # a ball's share of its box
    return (strengths > LEAST_SHARE * strengths.max())[blobs]


def surroundings(candidates: np.ndarray, evidence: Evidence, band_mm: float) -> np.ndarray:
    """The candidates, and the brain within `band_mm` of them."""
    spacing_mm = evidence.grid.spacing_mm
    box = bounding_box(candidates, np.ceil(band_mm / spacing_mm).astype(int))
    near = np.zeros_like(candidates)
    # The slack keeps voxels at exactly that distance from depending on a header's rounding.
    near[box] = ndimage.distance_transform_edt(~candidates[box], spacing_mm) <= band_mm + 1e-3
    return near & evidence.brain


def clean_up(bright: np.ndarray, candidates: np.ndarray, grid: Volume) -> np.ndarray:
    """What is solidly joined to a candidate, with its holes (necrosis) filled."""
    extended = np.array(bright.shape) > 2
    thin = _cross(extended & (grid.spacing_mm < 2 * WORKING_MM))  # a thick slice is solid already
    solid = ndimage.binary_opening(bright, thin)
    parts, _ = ndimage.label(solid)
    kept = solid & np.isin(parts, np.unique(parts[candidates]))
    regrown = ndimage.binary_dilation(kept, thin, mask=bright)
    return ndimage.binary_fill_holes(regrown, _cross(extended))


def at_full_size(
    mask: np.ndarray, threshold: float, evidence: Evidence, scan: Volume
) -> np.ndarray:
    """`mask` on the scan's grid, its edge placed between voxels where the score crosses over."""
    margin = np.abs(evidence.fine - threshold).clip(1e-3, 1) * evidence.brain
    signed = Volume(np.where(mask, margin, -margin), evidence.grid.affine)
    marked = resample(Volume(mask, evidence.grid.affine), scan, labels=True).data
    box = bounding_box(marked, np.ceil(WORKING_MM / scan.spacing_mm).astype(int))
    marked = np.zeros_like(marked)
    marked[box] = resample(signed, crop(scan, box)).data > 0
    return marked


def _cross(axes: np.ndarray) -> np.ndarray:
    """A voxel and its face neighbours along the chosen axes."""
    sides = tuple(slice(None) if chosen else slice(1, 2) for chosen in axes)
    return ndimage.generate_binary_structure(3, 1)[sides]
