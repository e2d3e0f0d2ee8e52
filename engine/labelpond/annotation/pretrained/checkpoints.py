"""The published weights, and getting them from the Hugging Face hub or from the user's folder."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from labelpond.errors import InputError
from labelpond.progress import Progress, between

FOLDER_SETTING = "LABELPOND_WEIGHTS"
WEIGHTS = "model.safetensors"
VOCABULARY = "spiece.model"
SIDE = 224  # of the square that both networks see
TOKENS = 64  # of a text
SAMPLED_BYTES = 2**20


@dataclass(frozen=True, eq=False)
class Checkpoint:
    repository: str
    revision: str
    sizes: Mapping[str, int]  # the files needed, in bytes
    published_fingerprint: str
    towers: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    def fingerprint(self) -> str:
        """Tells other weights in the user's folder from the published ones."""
        folder = self._users_folder()
        if folder is None or not (folder / WEIGHTS).is_file():
            return self.published_fingerprint
        return _fingerprint(folder / WEIGHTS, (folder / WEIGHTS).stat().st_mtime_ns)

    def bytes_to_download(self) -> int:
        if self._users_folder():
            return 0
        from huggingface_hub import try_to_load_from_cache

        return sum(
            size
            for name, size in self.sizes.items()
            if not isinstance(
                try_to_load_from_cache(self.repository, name, revision=self.revision), str
            )
        )

    def fetch(self, progress: Progress) -> dict[str, Path]:
        """Each file's path, downloading it if it must."""
        if folder := self._users_folder():
            return {name: self._find(folder / name) for name in self.sizes}
        paths, done, total = {}, 0, sum(self.sizes.values())
        for name, size in self.sizes.items():
            paths[name] = self._download(
                name, between(progress, done / total, (done + size) / total)
            )
            done += size
        return paths

    def _users_folder(self) -> Path | None:
        chosen = os.environ.get(FOLDER_SETTING)
        return Path(chosen).expanduser() / self.name if chosen else None

    def _find(self, path: Path) -> Path:
        if not path.is_file():
            raise InputError(
                f"{FOLDER_SETTING} is set, but that folder has no {self.name}/{path.name}. "
                f"Copy it from huggingface.co/{self.repository}, or choose the classic preset."
            )
        return path

    def _download(self, name: str, progress: Progress) -> Path:
        from huggingface_hub import hf_hub_download

        bar = _reporting_bar(self.sizes[name], progress)
        try:
            return Path(
                hf_hub_download(self.repository, name, revision=self.revision, tqdm_class=bar)
            )
        except Exception as error:  # the hub's transports share no narrower class
            if error is bar.interruption:
                raise
            cause = getattr(error, "strerror", None) or "The network or the hub cannot be reached"
            raise InputError(
                f"Could not download {self.repository}. {cause}. Set {FOLDER_SETTING} to a folder "
                f"that holds {self.name}/{name}, or choose the classic preset, which needs no "
                "download."
            ) from error


DINOV2 = Checkpoint(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    {WEIGHTS: 88_249_960},
    "35067ada178f",
    ("dinov2",),
)
SIGLIP = Checkpoint(
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    {WEIGHTS: 812_672_320, VOCABULARY: 798_330},
    "d37475b32da8",
    ("siglip-photos", "siglip-texts"),
)


@cache
def _fingerprint(path: Path, modified: int) -> str:
    with path.open("rb") as file:
        start = file.read(SAMPLED_BYTES)
        file.seek(max(0, path.stat().st_size - SAMPLED_BYTES))
        return hashlib.sha256(start + file.read()).hexdigest()[:12]


def _reporting_bar(size: int, progress: Progress) -> Any:
    """The hub's client reports through a tqdm class."""
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        interruption: Exception | None = None

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **{**options, "disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            try:
                progress(min(1, self.n / size))
            except Exception as error:
                Bar.interruption = error
                raise

    return Bar
