"""The classes that hold a method's parameters."""

from typing import ClassVar

from pydantic import BaseModel, ConfigDict


class Parameters(BaseModel):
    """A frozen group of settings. Give every field bounds and a description: users read them."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True
    )


class Component(Parameters):
    """An interchangeable part (a descriptor, distance, annotator or method) with its settings."""

    # Identifies the class in saved runs and models, so it never changes.
    kind: ClassVar[str]

    def pending_downloads(self) -> dict[str, int]:
        """Name the weights that must first be fetched, with their bytes or 0 if unknown."""
        return {}

    def hub_models(self) -> set[str]:
        """Name the models from the Hugging Face hub that the user chose for this component."""
        return set()
