"""What preparation finds for a case. It is small, so it is stored in place of prepared scans."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from labelpond.arrays import load_arrays, prefixed, save_arrays, within
from labelpond.errors import InputError
from labelpond.segmentation.grids import average_onto
from labelpond.segmentation.outcome import Flag
from labelpond.segmentation.preparation.case import PreparedCase
from labelpond.segmentation.volume import Volume

FORMAT = "preparation"
VERSION = 1


@dataclass(frozen=True)
class Preparation:
    """Each mapping is by contrast, and leaves out the scans that need no such change."""

    # Rigid 4 by 4 matrices from a scan's world coordinates to the main scan's.
    transforms: Mapping[str, np.ndarray] = field(default_factory=dict)
    movement_mm: Mapping[str, float] = field(default_factory=dict)
    # What to divide a scan by, on a coarse grid in that scan's own world coordinates.
    bias_fields: Mapping[str, Volume] = field(default_factory=dict)
    brain: Volume | None = None  # as in `PreparedCase`
    with_skull: frozenset[str] = frozenset()
    flags: tuple[Flag, ...] = ()
    notes: tuple[str, ...] = ()

    def aligned(self, contrast: str, volume: Volume) -> Volume:
        """Place a scan, or a mask drawn on it, in the main scan's world. No voxel changes."""
        if contrast not in self.transforms:
            return volume
        return Volume(volume.data, self.transforms[contrast] @ volume.affine)

    def apply(self, scans: Mapping[str, Volume]) -> PreparedCase:
        """Prepare the scans for which this was found, or some of them."""
        prepared = {}
        for contrast, scan in scans.items():
            if bias := self.bias_fields.get(contrast):
                scan = replace(scan, data=scan.data / average_onto(bias, scan))
            prepared[contrast] = self.aligned(contrast, scan)
        return PreparedCase(
            prepared, self.brain, self.with_skull, self.movement_mm, self.flags, self.notes
        )

    def save(self, path: Path) -> None:
        arrays = prefixed("transform", self.transforms)
        for contrast, bias in self.bias_fields.items():
            arrays |= {f"bias.{contrast}": bias.data, f"bias_affine.{contrast}": bias.affine}
        if self.brain:
            levels = np.rint(255 * self.brain.data).astype(np.uint8)
            arrays |= {
                "brain": np.frombuffer(zlib.compress(levels.tobytes()), np.uint8),
                "brain_shape": np.array(levels.shape),
                "brain_affine": self.brain.affine,
            }
        header = {
            "format": FORMAT,
            "version": VERSION,
            "movement_mm": self.movement_mm,
            "with_skull": sorted(self.with_skull),
            "flags": self.flags,
            "notes": self.notes,
        }
        save_arrays(path, arrays, header)

    @classmethod
    def load(cls, path: Path) -> "Preparation":
        mapped, header = load_arrays(path, VERSION)
        if header.get("format") != FORMAT:
            raise InputError(f"{path.name} is not a preparation that this Labelpond can open.")
        arrays, brain = {name: np.array(array) for name, array in mapped.items()}, None
        if "brain" in arrays:
            levels = np.frombuffer(zlib.decompress(arrays["brain"].tobytes()), np.uint8)
            brain = Volume(
                from_levels(levels.reshape(arrays["brain_shape"])), arrays["brain_affine"]
            )
        return cls(
            within("transform", arrays),
            header["movement_mm"],
            {
                contrast: Volume(data, arrays[f"bias_affine.{contrast}"])
                for contrast, data in within("bias", arrays).items()
            },
            brain,
            frozenset(header["with_skull"]),
            tuple(map(Flag, header["flags"])),
            tuple(header["notes"]),
        )


def from_levels(levels: np.ndarray) -> np.ndarray:
    """Turn whole numbers from 0 to 255 into shares, which then survive saving unchanged."""
    return levels.astype(np.float32) / 255
