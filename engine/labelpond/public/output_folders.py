"""Keeping the masks that a command writes apart from the user's own files."""

from collections.abc import Sequence
from pathlib import Path

from labelpond.errors import InputError
from labelpond.segmentation.run import MASKS, PROBABILITIES
from labelpond.segmentation.writing import MASK_FORMATS

MARKER = ".labelpond-output"  # says that the files beside it may be overwritten
MODEL = "model.safetensors"


def check_destination(
    out: Path, inputs: Sequence[Path], kinds: Sequence[str] = (MASKS, PROBABILITIES)
) -> None:
    """Refuse an output folder that would mix Labelpond's files with the user's.

    Our files must neither replace the user's own, nor be read as references by the next run.
    """
    folders = [out / kind for kind in kinds]
    for ours in map(Path.resolve, folders):
        for theirs in map(Path.resolve, inputs):
            if ours.is_relative_to(theirs) or theirs.is_relative_to(ours):
                raise InputError(
                    "Choose a folder outside the scans, or new masks would mix with your files."
                )
    suffixes = (".nii.gz", *MASK_FORMATS.values())
    foreign = [file for each in folders for file in each.rglob("*") if file.name.endswith(suffixes)]
    if MASKS in kinds:
        foreign[:0] = out.glob(MODEL)
    if foreign and not _marker(out, kinds).exists():
        raise InputError(f"Labelpond did not write {foreign[0]}. Choose another folder.")


def claim(out: Path, kinds: Sequence[str] = (MASKS,)) -> None:
    """Mark the folder as one that Labelpond wrote, so that a later run may write there again."""
    (out / kinds[0]).mkdir(parents=True, exist_ok=True)
    _marker(out, kinds).touch()


def _marker(out: Path, kinds: Sequence[str]) -> Path:
    """Return the command's own marker, which cannot give away another command's folders."""
    return out / (MARKER if MASKS in kinds else f"{MARKER}-{kinds[0]}")
