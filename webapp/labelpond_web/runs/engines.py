"""What the site needs to know about the engine for each kind of dataset."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from labelpond.annotation import metrics as annotation_metrics
from labelpond.annotation import presets as annotation_presets
from labelpond.measures import Metric
from labelpond.registry import Registry
from labelpond.segmentation import metrics as segmentation_metrics
from labelpond.segmentation import presets as segmentation_presets
from labelpond_web.datasets.models import Kind
from labelpond_web.runs.hub_models import offer_allowed_models

offer_allowed_models()


@dataclass(frozen=True)
class Engine:
    presets: Registry[Any]
    metrics: Mapping[str, Metric]  # of a whole run, the headline first
    first_step: str
    command: str


ENGINES: dict[str, Engine] = {
    Kind.PHOTOS: Engine(
        annotation_presets.PRESETS,
        annotation_metrics.METRICS,
        "annotation.plan",
        "labelpond annotate PHOTOS --train TRAIN.csv --test TEST.csv",
    ),
    Kind.SCANS: Engine(
        segmentation_presets.PRESETS,
        segmentation_metrics.METRICS,
        "segmentation.plan",
        "labelpond segment SCANS",
    ),
}
