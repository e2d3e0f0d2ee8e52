"""From candidates to lesions: a local mixture places the boundary, and all contrasts refine it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage
from scipy.special import expit

from labelpond.segmentation.brain import fill_holes
from labelpond.segmentation.enclosure import enclosure
from labelpond.segmentation.filters import blur
from labelpond.segmentation.grids import average_onto, bounding_box, crop, smooth_within, within
from labelpond.segmentation.methods.tumour.evidence import ENHANCING, NOISE_MM, Evidence
from labelpond.segmentation.methods.tumour.likeness import likeness
from labelpond.segmentation.methods.tumour.shapes import ball, cross, touching
from labelpond.segmentation.mixture.fitting import MixtureFit
from labelpond.segmentation.mixture.levels import SUREST, Levels
from labelpond.segmentation.mrf import smooth_posteriors
from labelpond.segmentation.volume import Volume

DOUBTFUL_SCORES = (0.75, 2.0)  # healthy below the first, and lesion above the second
ROUNDS = 2  # the second fits around the first one's outline, which may have outgrown the band
ENCLOSED = 0.8  # a voxel that sees lesion in this share of directions belongs to it
CAVITY_ENCLOSED, CAVITY_MM = 0.88, 14  # a gyrus between oedema and the surface is narrower
WATERY = 0.5  # a score on T2
SURFACE_WALL = 0.7  # how much the brain's surface counts as a cavity's wall
LEAST_SCORES = 3  # with fewer, a faint tumour looks like cortex, and likeness would shrink it
PRIOR_LOG_ODDS = -1.0  # there is about three times as much healthy tissue in the band as lesion
SURFACE_LOG_ODDS, SURFACE_MM = -2.0, 4.0  # cortex and meninges are bright, and seldom tumour
MIDLINE_LOG_ODDS, MIDLINE_MM = -1.5, 6.0  # so is the cortex that lines the fissure
BULK_MM = 4.0  # a blur that an outline's thin spurs do not survive
LEAST_BULK = 0.25  # the share of an outline that must survive, or all of it is thin
FINE_NOISE_MM = 0.6


@dataclass(frozen=True)
class Outline:
    log_odds: np.ndarray  # on the working grid; positive in the lesions, and only there
    fit: MixtureFit
    levels: Levels

    @property
    def lesions(self) -> np.ndarray:
        return self.log_odds > 0

    @property
    def probability(self) -> np.ndarray:
        return _probability(self.log_odds)


class Outliner:
    """Outlines the lesions at some candidates, working in a box around them."""

    def __init__(self, evidence: Evidence, candidates: np.ndarray, limit: np.ndarray) -> None:
        self.evidence, self.settings, self.space = evidence, evidence.settings, evidence.space
        reach = ROUNDS * self.settings.band_mm / self.space.spacing_mm
        self.box = bounding_box(candidates, reach.astype(int) + 2)
        self.candidates, self.limit = candidates[self.box], limit[self.box]
        self.brain, self.scores = self.space.brain[self.box], evidence.detail[self.box]

    def outline(self, seed: int) -> Outline:
        lesions = self.candidates
        for _ in range(ROUNDS):
            around = lesions | self.candidates
            band = within(around, self.settings.band_mm, self.space.spacing_mm) & self.brain
            fit = self.settings.fit_mixture(self.scores[band], self.settings.classes, seed)
            levels = Levels.of(fit, DOUBTFUL_SCORES)
            log_odds = levels.log_odds(self.scores)
            lesions = self._solid(log_odds, band)
        lesions = touching(lesions | self._enhancing(band), lesions)
        cavities = self._cavities(lesions, levels)
        lesions = self._filled(lesions | cavities)
        profile = self.evidence.profile()
        if len(profile) >= LEAST_SCORES and lesions.any():
            bulk = self._bulk(lesions)
            # A small second lesion need not look like the first, so its own brightness decides.
            apart = lesions & ~touching(lesions, bulk)
            log_odds = np.where(apart, log_odds, self._by_likeness(profile, bulk))
            lesions = self._filled(self._solid(log_odds, band) | cavities)
        whole = np.full(self.space.brain.shape, -SUREST, np.float32)
        inside = np.where(log_odds > 0, log_odds, SUREST / 2)
        whole[self.box] = np.select([lesions, band], [inside, -np.abs(log_odds)], -SUREST)
        return Outline(whole, fit, levels)

    def _solid(self, log_odds: np.ndarray, band: np.ndarray) -> np.ndarray:
        """Return what is likely once neighbours have had their say, and joins a candidate."""
        both = np.stack([np.zeros_like(log_odds), np.where(band & self.limit, log_odds, -SUREST)])
        beliefs = smooth_posteriors(
            both, self.brain, self.space.spacing_mm, self.settings.smoothing
        )
        likely, footprint = (beliefs[1] > 0.5) & self.limit, cross(self.space)
        solid = touching(ndimage.binary_opening(likely, footprint), self.candidates)
        return ndimage.binary_dilation(solid, footprint, mask=likely)

    def _filled(self, lesions: np.ndarray) -> np.ndarray:
        return (fill_holes(lesions) | (enclosure(lesions) > ENCLOSED)) & self.brain & self.limit

    def _cavities(self, lesions: np.ndarray, levels: Levels) -> np.ndarray:
        """Return large cysts and dark cores, whose wall is partly faint or the brain's surface."""
        outside = self.space.depth_mm[self.box] == 0
        walls = np.maximum(lesions | (self.scores > levels.threshold / 2), SURFACE_WALL * outside)
        enclosed = (enclosure(walls) > CAVITY_ENCLOSED) & (enclosure(lesions) > ENCLOSED / 2)
        enclosed &= self.brain & ~lesions
        if "t2" in self.space.others:  # healthy tissue can be enclosed too, but is not watery
            enclosed &= self.evidence.other("t2")[self.box] > WATERY
        wide = ndimage.binary_opening(enclosed, ball(CAVITY_MM, self.space))
        return ndimage.binary_dilation(wide, cross(self.space), iterations=2, mask=enclosed)

    def _enhancing(self, band: np.ndarray) -> np.ndarray:
        enhancing = (self.evidence.enhancement > ENHANCING) & self.space.deep
        return enhancing[self.box] & band & (self.scores > 0)

    def _bulk(self, lesions: np.ndarray) -> np.ndarray:
        """Leave out spurs. They are often cortex, which would vouch for more of its own kind."""
        bulk = lesions & (blur(lesions, BULK_MM, self.space.spacing_mm) > 0.5)
        return bulk if bulk.sum() > LEAST_BULK * lesions.sum() else lesions

    def _by_likeness(self, profile: np.ndarray, sample: np.ndarray) -> np.ndarray:
        """Return log-odds from all contrasts. They take in dark cores, and leave out cortex."""
        ratio = likeness(profile[:, *self.box], sample, profile[:, self.evidence.healthy])
        log_odds = (ratio + PRIOR_LOG_ODDS).clip(-SUREST, SUREST)
        log_odds = smooth_within(log_odds, self.brain, NOISE_MM / self.space.spacing_mm)
        return log_odds if self.space.is_t2 else log_odds + self._near_cortex()

    def _near_cortex(self) -> np.ndarray:
        """Return the log-odds against a tumour where healthy FLAIR is bright."""
        depth_mm, side_mm = self.space.depth_mm[self.box], self.space.mirror.side_mm[self.box]
        surface = SURFACE_LOG_ODDS * np.exp(-depth_mm / SURFACE_MM)
        return surface + MIDLINE_LOG_ODDS * np.exp(-np.abs(side_mm) / MIDLINE_MM)


def at_full_size(
    outline: Outline, evidence: Evidence, scan: Volume, inside: np.ndarray
) -> np.ndarray:
    """Return the lesions' probability on the main scan's grid, and 0 where not `inside`.

    Along the border, the detail that the working grid averaged away is put back.
    """
    space, lesions = evidence.space, outline.lesions
    probability = np.zeros(inside.shape, np.float32)
    possible = replace(space.grid, data=outline.log_odds > -SUREST)
    box = bounding_box(average_onto(possible, scan) > 0)
    scan, inside = crop(scan, box), inside[box]
    cover = average_onto(replace(space.grid, data=space.brain), scan).clip(1e-3)

    def enlarged(data: np.ndarray) -> np.ndarray:
        return average_onto(replace(space.grid, data=data * space.brain), scan) / cover

    around = space.healthy(lesions) & within(lesions, evidence.settings.band_mm, space.spacing_mm)
    low, high = (np.median(space.grid.data[part]) for part in (around, lesions))
    log_odds = enlarged(outline.log_odds + SUREST) - SUREST
    if high > low:
        fine = smooth_within(scan.data, inside, FINE_NOISE_MM / scan.spacing_mm)
        detail = fine.clip(low, high) - enlarged(space.grid.data.clip(low, high))
        share = enlarged(lesions)
        log_odds += SUREST * detail / (high - low) * np.minimum(8 * share * (1 - share), 1)
    probability[box] = _probability(log_odds) * inside
    return probability


def _probability(log_odds: np.ndarray) -> np.ndarray:
    """What is as unlikely as can be gets 0, so that healthy tissue carries no doubt."""
    return expit(log_odds) * (log_odds > 0.01 - SUREST)
