"""The settings of the annotators that fuse several descriptors and read the concepts' names."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from labelpond.annotation.annotators.base import Annotator
from labelpond.annotation.annotators.kernel.fusion import Fusion
from labelpond.annotation.descriptors import DESCRIPTORS
from labelpond.annotation.descriptors.base import Descriptor, Vectors
from labelpond.settings import override


class FusingAnnotator(Annotator):
    descriptors: tuple[Annotated[Descriptor, DESCRIPTORS], ...] = Field(
        (DESCRIPTORS["dinov2"], DESCRIPTORS["siglip"]),
        min_length=1,
        max_length=50,
        description="What is fused, separated by commas.",
    )
    weights: tuple[Annotated[float, Field(ge=0.001, le=1000)], ...] = Field(
        (), description="One for each descriptor, separated by commas. Leave empty for equal ones."
    )
    names: bool = Field(
        True, description="Start from what the concepts' names say, if a descriptor reads texts."
    )

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if len(self.weights) not in (0, len(self.descriptors)):
            raise ValueError("Give as many weights as descriptors, or leave weights empty")
        return self

    def needs(self) -> tuple[Descriptor, ...]:
        return tuple(dict.fromkeys(self.descriptors))

    def on(self, descriptor: Descriptor) -> Self:
        return override(self, {"descriptors": (descriptor,), "weights": ()})

    @property
    def name_reader(self) -> Descriptor | None:
        """Return the descriptor that matches photos with the concepts' names, if they are used."""
        return next((each for each in self.descriptors if self.names and each.reads_texts), None)

    @property
    def gallery_title(self) -> str:
        names = [DESCRIPTORS.name_of(descriptor) for descriptor in self.needs()]
        return (" and ".join(names) if len(names) < 3 else f"{len(names)} descriptors") + ", cosine"

    def fusion(self, vectors: Vectors) -> Fusion:
        return Fusion.of(vectors, self.descriptors, self.weights or [1] * len(self.descriptors))
