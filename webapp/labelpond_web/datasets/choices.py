"""What a user can decide about an import."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from labelpond.annotation.reading import ReadingOptions
from labelpond.errors import InputError
from labelpond.parameters import Parameters

Millimetres = Annotated[float, Field(gt=0, le=1000)]
LabelValues = Annotated[list[Annotated[int, Field(ge=1, le=65535)]], Field(min_length=1)]


def _distinct(regions: list[tuple[str, list[int]]]) -> list[tuple[str, list[int]]]:
    if len({name.casefold() for name, _ in regions}) < len(regions):
        raise ValueError("two regions have the same name")
    return regions


NamedRegions = Annotated[
    list[tuple[Annotated[str, Field(min_length=1, max_length=60)], LabelValues]],
    AfterValidator(_distinct),
]


class Choices(Parameters):
    preview: bool = Field(True, description="Whether to wait for confirmation once it is read.")
    name: str = Field("", max_length=120, description="Of a new dataset; by default the upload's.")
    kind: Literal["photos", "scans"] | None = Field(None, description="By default, detected.")
    replace: bool = Field(
        False, description="Whether a photo or case replaces a different one of the same name."
    )
    overwrite: bool = Field(
        False, description="Whether the files outrank people's corrections and later imports."
    )

    labels: ReadingOptions = Field(ReadingOptions(), description="How photos' labels are read.")
    test_share: float = Field(0.2, ge=0, le=0.9, description="Held out where no split is given.")
    seed: int = Field(0, ge=0, lt=2**31, description="The same seed gives the same split.")
    keep_tags: bool = Field(False, description="Whether new tags join a photo's old ones.")

    stack_slices: bool | None = Field(None, description="Whether numbered images form a volume.")
    codes: bool | None = Field(
        None, description="Whether codes replace the names of cases. By default, for DICOM."
    )
    spacing: tuple[Millimetres, Millimetres, Millimetres] | None = Field(
        None, description="Of PNG and TIFF slices, in mm: across, down and between slices."
    )
    mask_labels: Literal["outline", "brats", "brats2023", "tissue", "numbered"] | None = Field(
        None, description="What the masks' values mean. By default, what the upload says of them."
    )
    regions: NamedRegions | None = Field(
        None, description="Names, each with its label values. By default, the upload's own."
    )

    def changed(self, changes: dict[str, Any]) -> "Choices":
        return validated(Choices, self.model_dump() | changes)

    def reads_like(self, other: "Choices", kind: str) -> bool:
        """Say whether the two give the same preview. That of photos shows what will change."""
        names = {"kind", "labels", "test_share", "seed", "stack_slices"}
        if kind == "photos":
            names |= {"replace", "overwrite", "keep_tags"}
        return self.model_dump(include=names) == other.model_dump(include=names)


def validated(shape: Any, value: Any) -> Any:
    """Return the value as that type, or an InputError about its first fault."""
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(part for part in fault["loc"] if isinstance(part, str))
        message = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"{place}: {message}." if place else f"{message.capitalize()}.") from error
