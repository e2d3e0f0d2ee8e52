"""The demo's datasets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from labelpond.annotation.synthetic import write_scenes
from labelpond.segmentation.phantoms import write_phantoms
from labelpond_web.datasets.models import Kind

UNLABELLED_SCENES = 400


@dataclass(frozen=True)
class Demo:
    kind: Kind
    write: Callable[[Path], None]
    runs: Sequence[tuple[str, Mapping[str, str]]] = ()  # presets with no download, and settings


def _write_unlabelled_scenes(folder: Path) -> None:
    write_scenes(folder, UNLABELLED_SCENES, seed=1)
    for table in folder.glob("*.csv"):
        table.unlink()


DEMOS = {
    "Brain phantoms": Demo(Kind.SCANS, write_phantoms, [("paper", {}), ("tumour", {})]),
    "Drawn scenes": Demo(
        Kind.PHOTOS, write_scenes, [("patsi-cedd", {"k": "1"}), ("patsi-cedd", {})]
    ),
    "Unlabelled scenes": Demo(Kind.PHOTOS, _write_unlabelled_scenes),
}
