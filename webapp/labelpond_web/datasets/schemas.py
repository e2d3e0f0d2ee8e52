"""What the values of a dataset's masks mean."""

from labelpond.segmentation.schema import LabelSchema, Region
from labelpond_web.datasets.models import Dataset


def schema_of(dataset: Dataset) -> LabelSchema:
    return LabelSchema(regions=tuple(Region(name, tuple(v)) for name, v in dataset.regions))
