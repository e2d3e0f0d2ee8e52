"""The small JSON file that says what a network takes and what it gives."""

from pathlib import Path
from typing import Annotated, Literal, Self

from nibabel.orientations import axcodes2ornt
from pydantic import Field, ValidationError, field_validator, model_validator

from labelpond.errors import InputError
from labelpond.parameters import Parameters
from labelpond.segmentation.known_schemas import BUILT_IN, COLOURS, outline_with
from labelpond.segmentation.schema import Label, LabelSchema, Name, Region, Value

Millimetres = Annotated[float, Field(ge=0.2, le=10)]
Voxels = Annotated[int, Field(ge=1, le=512)]


class NetworkDescription(Parameters):
    contrasts: tuple[str, ...] = Field(min_length=1, max_length=16)  # one per input channel
    orientation: str = "RAS"  # where the three axes of its input point
    spacing_mm: tuple[Millimetres, Millimetres, Millimetres]  # along those axes
    window: tuple[Voxels, Voxels, Voxels] | None = None  # by default, the graph's fixed size
    normalisation: Literal["zscore-nonzero", "zscore", "min-max", "none"]
    strip_skull: bool = True
    crop: bool = False  # to the voxels that are not zero
    labels: str | dict[Value, Name]  # a built-in schema, or each value's name
    activation: Literal["softmax", "sigmoid"] = "softmax"
    # The label of each output channel.
    outputs: tuple[Annotated[int, Field(ge=0, le=65535)], ...] | None = None

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.is_file():
            raise InputError(f"The network needs its description beside it, as {path.name}.")
        return cls.parse(path.read_bytes(), path.name)

    @classmethod
    def parse(cls, content: bytes, name: str) -> Self:
        try:
            return cls.model_validate_json(content.decode("utf-8-sig", "replace"))
        except ValidationError as error:
            first = error.errors()[0]
            place = "".join(f"{part}: " for part in first["loc"][:1])
            reason = first["msg"].removeprefix("Value error, ")
            raise InputError(f"{name}: {place}{reason}.") from error

    @field_validator("contrasts")
    @classmethod
    def _lower_case(cls, contrasts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name.strip().lower() for name in contrasts)

    @field_validator("orientation")
    @classmethod
    def _check_orientation(cls, codes: str) -> str:
        codes = codes.upper()
        is_valid = len(codes) == 3 and set(codes) <= set("LRPAIS")
        if not is_valid or len(set(axcodes2ornt(codes)[:, 0])) < 3:
            raise ValueError("Give one letter for each axis, as in RAS or SPL")
        return codes

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        if (isinstance(self.labels, str) and self.labels not in BUILT_IN) or not self.labels:
            raise ValueError(f"labels must name each value, or be one of {', '.join(BUILT_IN)}")
        if unnamed := set(self.output_labels) - self.label_schema.values - {0}:
            raise ValueError(f"outputs has {min(unnamed)}, which is not among the labels")
        return self

    @property
    def label_schema(self) -> LabelSchema:
        if isinstance(self.labels, str):
            return BUILT_IN[self.labels]
        if len(self.labels) == 1:
            return outline_with(*self.labels)
        named = enumerate(sorted(self.labels.items()))
        labels = [Label(value, name, COLOURS[n % len(COLOURS)]) for n, (value, name) in named]
        singles = (Region(label.name, (label.value,)) for label in labels)
        return LabelSchema(labels=tuple(labels), regions=(Region("all labels"), *singles))

    @property
    def output_labels(self) -> tuple[int, ...]:
        background = (0,) if self.activation == "softmax" else ()
        return self.outputs or (*background, *sorted(self.label_schema.values))
