"""The settings with which a network is run."""

from typing import ClassVar

from pydantic import Field

from labelpond.errors import InputError
from labelpond.progress import Progress
from labelpond.segmentation.methods.base import Method, Segmentation
from labelpond.segmentation.preparation import PreparedCase


class OnnxNetwork(Method):
    kind: ClassVar[str] = "onnx"

    overlap: float = Field(
        0.5, ge=0, le=0.75, description="The share by which neighbouring windows overlap."
    )

    def segment(self, case: PreparedCase, seed: int, progress: Progress) -> Segmentation:
        raise InputError("This method needs a network. Give its ONNX file as the model.")
