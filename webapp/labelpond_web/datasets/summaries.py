"""How an import's files were read: what its preview shows, and what its later steps go by."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from labelpond.annotation.reading import Alternative
from labelpond_web.datasets.truth.effects import Effects


@dataclass(frozen=True)
class Sample:
    path: str
    tags: list[str] | None  # None for an unlabelled photo
    picture: int | None  # the key of its thumbnail in the plan, if it could be made


class PhotoSummary(BaseModel):
    kind: Literal["photos"] = "photos"
    notes: list[str] = []
    source: str = ""  # the id of the alternative that was used
    alternatives: list[Alternative] = []
    separator: str | None = None
    absent: str = "no"
    columns: list[str] = []  # of the label tables, besides names, tags and sides
    has_split: bool = False
    has_dicom: bool = False

    # The rest is worked out only for a preview.
    counts: list[tuple[str, int]] = []
    unreadable: list[tuple[str, str]] = []
    concepts: list[tuple[str, int, int]] = []
    clashes: int = 0
    samples: list[Sample] = []
    effects: Effects | None = None  # on the dataset that is added to


class ScanSummary(BaseModel):
    kind: Literal["scans"] = "scans"
    has_dicom: bool
    has_pictures: bool
    label_names: list[tuple[int, str]] = []


Summary = Annotated[PhotoSummary | ScanSummary, Field(discriminator="kind")]
SUMMARY: TypeAdapter[Summary] = TypeAdapter(Summary)
