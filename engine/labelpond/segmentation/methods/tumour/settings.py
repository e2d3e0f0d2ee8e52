"""The settings of `tumour` and `glioma`, which their steps read."""

from typing import Self

from pydantic import Field, model_validator

from labelpond.segmentation.methods.in_brain import BrainMethod
from labelpond.segmentation.mixture.sfla import Sfla
from labelpond.settings import FOR_ONE_CASE


class TumourSettings(BrainMethod):
    # The boundary comes from the mixture's density, on which near-best fits agree.
    sfla: Sfla = Field(
        Sfla(frogs=12, shuffles=2, learning=16, tolerance=1e-4),
        description="A short search for EM's start.",
    )
    bias_degree: int = Field(
        3, ge=0, le=4, description=BrainMethod.model_fields["bias_degree"].description
    )
    classes: int = Field(
        4, ge=2, le=8, description="Mixture classes, for the lesion and the tissue around it."
    )
    detection_level: float = Field(
        1.2, ge=0.1, le=3.5, description="The abnormality that makes a candidate. Lower finds more."
    )
    least_diameter_mm: float = Field(10, ge=0, le=50, description="Smaller candidates are dropped.")
    plaque_mm: float = Field(
        20,
        ge=0,
        le=50,
        description="If no lesion is this wide and none enhances, they are taken for plaques.",
    )
    band_mm: float = Field(
        10, ge=2, le=40, description="How far around the candidates the boundary is sought."
    )
    t2_weight: float = Field(0.3, ge=0, le=1, description="T2's share of the score, beside FLAIR.")
    symmetry: float = Field(
        0.7, ge=0, le=1, description="How far brightness on the opposite side counts against."
    )
    click_mm: tuple[float, ...] | None = Field(
        None,
        min_length=3,
        max_length=3,
        description="Outline the lesion at x,y,z (RAS) only.",
        json_schema_extra=FOR_ONE_CASE,
    )
    box_mm: tuple[float, ...] | None = Field(
        None,
        min_length=6,
        max_length=6,
        description="Or within these two corners: x,y,z,x,y,z.",
        json_schema_extra=FOR_ONE_CASE,
    )

    @model_validator(mode="after")
    def _has_one_hint_at_most(self) -> Self:
        if self.click_mm and self.box_mm:
            raise ValueError("give a click or a box, not both")
        return self
