"""The choices that a user can make about how labels are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

from labelpond.errors import InputError

Separator = Literal["auto", "spaces", "commas", "semicolons", "bars", "none"]
Absent = Literal["auto", "no", "unknown"]


class ReadingOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    source: str | None = None  # an `Alternative`'s id; None for the likeliest
    column: str = ""  # the heading of a table's tags; empty to detect it
    separator: Separator = "auto"  # between the tags in one cell
    absent: Absent = "auto"  # what a missing tag means; "auto" is "no", except for keywords
    split: Literal["given", "seeded"] = "given"  # "seeded" disregards the upload's own
    group: str = ""  # kept on one side of a new split: a table's column, day, camera or folder


@dataclass(frozen=True)
class Alternative:
    """An alternative is one way to get labels from an upload."""

    id: str
    title: str
    photos: int  # that it labels


class RivalLabels(InputError):
    """Several files label the same photos, and nothing says which is meant."""

    def __init__(self, message: str, alternatives: Sequence[Alternative] = ()) -> None:
        super().__init__(message)
        self.alternatives = tuple(alternatives)
