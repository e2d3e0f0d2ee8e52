"""The cases that an import is to make."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from labelpond.segmentation.reading import CaseFiles, VolumeSource
from labelpond.segmentation.reading.names import MASK
from labelpond_web.datasets.models import Case, Import


@dataclass(frozen=True)
class Draft:
    """A case to be. One with only a mask gives it to the dataset's case of its name."""

    name: str
    roles: list[tuple[str, VolumeSource]]
    # Digests of its DICOM identifiers, if they tell it from others. Only keyed ones may be stored.
    patient: str = ""
    study: str = ""

    @property
    def is_only_mask(self) -> bool:
        return [role for role, _ in self.roles] == [MASK]

    def files(self, imported: Import) -> CaseFiles:
        roles = list(self.roles)
        if self.is_only_mask and (case := known_cases(imported).filter(name=self.name).first()):
            roles += [
                (scan.contrast, VolumeSource.of(scan.file())) for scan in case.scans.all()[:1]
            ]
        return CaseFiles.from_roles(self.name, roles, imported.choices.spacing)

    def to_json(self, root: Path) -> list[Any]:
        roles = [(role, source.to_json(root)) for role, source in self.roles]
        return [self.name, roles, self.patient, self.study]

    @classmethod
    def from_json(cls, data: list[Any], root: Path) -> "Draft":
        name, roles, *digests = data
        sources = [(role, VolumeSource.from_json(source, root)) for role, source in roles]
        return cls(name, sources, *digests)


def known_cases(imported: Import) -> QuerySet[Case]:
    """Return the cases of the dataset that is added to."""
    version = imported.dataset.current if imported.dataset else None
    return Case.objects.filter(references__version=version) if version else Case.objects.none()
