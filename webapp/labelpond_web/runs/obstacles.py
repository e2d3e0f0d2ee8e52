"""Why a method cannot work on a dataset, as far as that shows before any work is done."""

from labelpond.annotation.annotators.base import Annotator
from labelpond.annotation.annotators.zero_shot import ZeroShot
from labelpond.annotation.labels import Split
from labelpond.segmentation.methods.base import Method
from labelpond.segmentation.patients import patient_of
from labelpond_web.datasets.models import Dataset, Kind

NO_CONCEPTS = "This dataset has no concepts yet, so name some in the parameter “concepts”."
NO_LABELS = "This method learns from labels, and no training photo has one."
TOO_FEW_MASKS = "This method learns from reference masks, and needs those of at least two patients."


class Obstacles:
    """It looks at the dataset once, and then answers for any number of methods."""

    def __init__(self, dataset: Dataset) -> None:
        if dataset.kind == Kind.SCANS:
            self.has_concepts = False
            self.to_learning = "" if _patients_with_masks(dataset) > 1 else TOO_FEW_MASKS
        else:
            labels = dataset.photo_labels.labels
            self.has_concepts = bool(labels.concepts)
            has_tags = labels.yes[labels.rows(Split.TRAIN)].nnz
            self.to_learning = "" if has_tags else NO_LABELS

    def to_preset(self, method: Annotator | Method) -> str:
        """Return the reason that the method cannot work with any settings, or nothing."""
        return self.to_learning if method.learns else ""

    def to(self, method: Annotator | Method) -> str:
        """Return the reason that the method cannot work as it is set, or nothing."""
        if isinstance(method, ZeroShot) and not (method.concepts or self.has_concepts):
            return NO_CONCEPTS
        return self.to_preset(method)


def _patients_with_masks(dataset: Dataset) -> int:
    if dataset.current is None:
        return 0
    names = dataset.current.references.exclude(mask="").values_list("case__name", flat=True)
    return len(set(map(patient_of, names)))
