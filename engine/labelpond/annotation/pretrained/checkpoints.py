"""A network's published files, from the Hugging Face hub or from the user's folder."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import quote

from labelpond.annotation.pretrained import hub
from labelpond.annotation.pretrained.fingerprints import hash_of_ends, hash_of_weights, write_whole
from labelpond.errors import InputError
from labelpond.home import home_folder
from labelpond.progress import Progress, between, unreported

FOLDER_SETTING = "LABELPOND_WEIGHTS"
WEIGHTS = "model.safetensors"
CONFIG = "config.json"
VOCABULARY = "spiece.model"
TOKENS = 64  # of a text


@dataclass(frozen=True)
class Release:
    """A release is one exact state of a checkpoint's files."""

    revision: str  # the hub's commit; empty for other weights in the user's folder
    sha256: str
    files: Sequence[str]


@dataclass(frozen=True, eq=False)
class Checkpoint:
    repository: str
    revision: str = "main"
    # A built-in checkpoint is known before it is fetched.
    family: str = ""
    sizes: Mapping[str, int] = field(default_factory=dict)  # its files, in bytes
    published_sha256: str = ""
    published_fingerprint: str = ""

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    def release(self) -> Release | None:
        """Identify the weights that would be used, or return None if they are yet to be fetched.

        A branch of the hub stays at the commit that it had when it was first fetched.
        """
        folder = self._users_folder()
        if folder and (files := _weights_among(self._names_in(folder), folder)):
            sha256 = hash_of_weights(files)
            revision = self.revision if sha256 == self.published_sha256 else ""
            return Release(revision, sha256, self._names_in(folder))
        if self.family:
            return Release(self.revision, self.published_sha256, list(self.sizes))
        if not folder and self._pin().exists():
            return Release(**json.loads(self._pin().read_text()))
        return None

    def fingerprint(self) -> str:
        """Return a short name for the weights, for the folders of their graphs and vectors."""
        if (release := self.release()) is None:
            return "unfetched"
        is_published = release.sha256 == self.published_sha256
        return self.published_fingerprint if is_published else release.sha256[:12]

    def sampled_fingerprint(self) -> str:
        """Return the weaker fingerprint that models of release 0.2.0 recorded."""
        folder = self._users_folder()
        if folder and (folder / WEIGHTS).is_file():
            return hash_of_ends(folder / WEIGHTS)
        return self.published_fingerprint

    def pending_download(self) -> dict[str, int]:
        if self._users_folder():
            return {}
        if not self.family:
            return {self.repository: 0}
        absent = [n for n in self.sizes if not hub.is_cached(self.repository, self.revision, n)]
        return {self.repository: sum(self.sizes[name] for name in absent)} if absent else {}

    def fetch(self, progress: Progress = unreported, also: Sequence[str] = ()) -> dict[str, Path]:
        """Return each file's path by its name, downloading what is absent."""
        if folder := self._users_folder():
            names = self._names_in(folder)
            needed = self.sizes or [CONFIG, *([] if _weights_among(names, folder) else [WEIGHTS])]
            return {name: self._find(folder / name) for name in (*needed, *names, *also)}
        if release := self.release():
            return self._download(release.revision, [*release.files, *also], progress)
        commit, names = hub.list_files(self.repository, self.revision)
        if CONFIG not in names or not _weights_among(names, Path()):
            raise InputError(
                f"{self.repository} has no {CONFIG} with weights in safetensors. "
                "Other formats are pickles, which can run code, so they are never loaded."
            )
        paths = self._download(commit, names, progress)
        sha256 = hash_of_weights(_weights_among(names, paths[CONFIG].parent))
        write_whole(self._pin(), json.dumps(asdict(Release(commit, sha256, names))))
        return paths

    def _download(self, commit: str, names: Sequence[str], progress: Progress) -> dict[str, Path]:
        shares = {name: 100 if name.endswith(".safetensors") else 1 for name in names}
        paths, done, total = {}, 0, sum(shares.values())
        for name, share in shares.items():
            part = between(progress, done / total, (done + share) / total)
            paths[name] = hub.download(self.repository, commit, name, part)
            done += share
        return paths

    def _pin(self) -> Path:
        name = quote(f"{self.repository}@{self.revision}", safe="@")
        return home_folder() / "weights" / "releases" / f"{name}.json"

    def _users_folder(self) -> Path | None:
        chosen = os.environ.get(FOLDER_SETTING)
        return Path(chosen).expanduser() / self.name if chosen else None

    def _names_in(self, folder: Path) -> list[str]:
        present = sorted(path.name for path in folder.glob("*"))
        is_wanted = self.sizes.__contains__ if self.family else hub.WANTED.fullmatch
        return [name for name in present if is_wanted(name)]

    def _find(self, path: Path) -> Path:
        if not path.is_file():
            raise InputError(
                f"{FOLDER_SETTING} is set, but that folder has no {self.name}/{path.name}. "
                f"Copy it from huggingface.co/{self.repository}, or choose the classic preset."
            )
        return path


def _weights_among(names: Sequence[str], folder: Path) -> list[Path]:
    return [folder / name for name in names if name.endswith(".safetensors")]


DINOV2 = Checkpoint(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "dinov2",
    {WEIGHTS: 88_249_960},
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    "35067ada178f",
)
SIGLIP = Checkpoint(
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "siglip",
    {WEIGHTS: 812_672_320, VOCABULARY: 798_330},
    "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    "d37475b32da8",
)
