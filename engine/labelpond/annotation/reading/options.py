"""The choices that a user can make about how labels are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

from labelpond.errors import InputError

Separator = Literal["auto", "spaces", "commas", "semicolons", "bars", "none"]


class ReadingOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    source: str | None = None  # an `Alternative`'s id; None for the likeliest
    separator: Separator = "auto"  # between the tags in one cell
    split: Literal["given", "seeded"] = "given"  # "seeded" disregards the upload's own


@dataclass(frozen=True)
class Alternative:
    """One way to get labels from an upload."""

    id: str
    title: str
    photos: int  # that it labels


class RivalLabels(InputError):
    """Several files label the same photos, and nothing says which is meant."""

    def __init__(self, message: str, alternatives: Sequence[Alternative] = ()) -> None:
        super().__init__(message)
        self.alternatives = tuple(alternatives)
