"""One case's files, and the corrections that a user can make to them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from labelpond.errors import InputError
from labelpond.segmentation.reading.names import BRAIN, MASK, ROLES, UNNAMED
from labelpond.segmentation.reading.source import VolumeSource

LONGEST_NAME = 200
ROLE = re.compile(r"[a-z0-9]+(-\d+)?")  # it becomes a file's name


@dataclass(frozen=True)
class CaseFiles:
    name: str
    scans: Mapping[str, VolumeSource | Path]  # by contrast; "scan" where the files do not say
    mask: VolumeSource | Path | None = None
    spacing: tuple[float, ...] | None = None  # mm across, down and between plain images
    brain: VolumeSource | Path | None = None  # the user's own brain mask

    @classmethod
    def from_roles(
        cls,
        name: str,
        roles: Iterable[tuple[str, VolumeSource]],
        spacing: Sequence[float] | None = None,
    ) -> "CaseFiles":
        """Make a case from its files and their roles. A role is a contrast, "brain" or "mask"."""
        sources: dict[str, VolumeSource] = {}
        for role, source in sorted(roles, key=lambda pair: role_order(pair[0])):
            if not ROLE.fullmatch(role):
                raise InputError(f"{role!r} is not a contrast. Choose from {', '.join(ROLES)}.")
            if role in sources:
                both = f"{sources[role].label} and {source.label}"
                raise InputError(f"{both} cannot both be the {role} of {name}.")
            sources[role] = source
        mask, brain = sources.pop(MASK, None), sources.pop(BRAIN, None)
        if not sources:
            raise InputError(f"{name} has no scan.")
        if spacing and (len(spacing) != 3 or not all(0 < side < math.inf for side in spacing)):
            raise InputError("A spacing is three positive numbers of millimetres.")
        return cls(name, sources, mask, tuple(spacing) if spacing else None, brain)

    @property
    def sources(self) -> dict[str, VolumeSource]:
        """Return the case's files by role, the main scan first."""
        masks = {MASK: self.mask, BRAIN: self.brain}
        files = {**self.scans, **{role: file for role, file in masks.items() if file}}
        return {role: VolumeSource.of(files[role]) for role in sorted(files, key=role_order)}


def role_order(role: str) -> tuple[float, int, str]:
    """Sort FLAIR, T2, T1, T1ce, unnamed scans, then `scan-2` and the like, and the masks last."""
    place = ROLES.index(role) if role in ROLES else ROLES.index(UNNAMED) + 0.5
    return place, len(role), role


def check_names(names: Sequence[str]) -> None:
    """Refuse case names that cannot be files' names, also where letter case is ignored."""
    for name in names:
        if not name.strip(". ") or len(name) > LONGEST_NAME or re.search(r"[/\\\x00-\x1f]", name):
            raise InputError(
                f"{name!r} cannot name a case. Use up to {LONGEST_NAME} characters and no slash."
            )
    for name, uses in Counter(map(str.casefold, names)).most_common(1):
        if uses > 1:
            raise InputError(f"Two cases would both be named {name!r}. Rename one.")


def coded_names(count: int) -> list[str]:
    return [f"case-{number:0{max(3, len(str(count)))}}" for number in range(1, count + 1)]
