"""Why a method cannot work on a dataset, as far as that shows before any work is done."""

from functools import lru_cache

from django.db.models import F, Q

from labelpond.annotation.annotators.base import Annotator
from labelpond.annotation.annotators.zero_shot import ZeroShot
from labelpond.annotation.labels import Split
from labelpond.segmentation.methods.base import Method
from labelpond.segmentation.patients import patient_of
from labelpond.segmentation.training.plan import marks_anything
from labelpond_web.datasets.models import Dataset, Kind, Reference
from labelpond_web.jobs.store import path_of

EMPTY = "This dataset is empty. Add files to it first."
NO_CONCEPTS = "This dataset has no concepts yet, so name some in the parameter “concepts”."
NO_LABELS = "This method learns from labels, and no training photo has one."
TOO_FEW_MASKS = (
    "This method learns from reference masks, and needs at least two patients with one that is not "
    "empty."
)


class Obstacles:
    """It looks at the dataset once, and then answers for any number of methods."""

    def __init__(self, dataset: Dataset) -> None:
        if dataset.kind == Kind.SCANS:
            self.is_empty = not Reference.objects.filter(version=dataset.current).exists()
            self.has_concepts = False
            self.to_learning = "" if _has_two_marked_patients(dataset) else TOO_FEW_MASKS
        else:
            labels = dataset.photo_labels.labels
            self.is_empty = not len(labels.split)
            self.has_concepts = bool(labels.concepts)
            has_tags = labels.yes[labels.rows(Split.TRAIN)].nnz
            self.to_learning = "" if has_tags else NO_LABELS

    def to_preset(self, method: Annotator | Method) -> str:
        """Return the reason that the method cannot work with any settings, or nothing."""
        return self.to_learning if method.learns else ""

    def to(self, method: Annotator | Method) -> str:
        """Return the reason that the method cannot work as it is set, or nothing."""
        if self.is_empty:
            return EMPTY
        if isinstance(method, ZeroShot) and not (method.concepts or self.has_concepts):
            return NO_CONCEPTS
        return self.to_preset(method)


def _has_two_marked_patients(dataset: Dataset) -> bool:
    """Masks are read only until two such patients are found."""
    references = Reference.objects.filter(version=dataset.current).exclude(mask="")
    known_empty = Q(mask=F("case__imported_mask"), case__label_values=[])
    marked = set()
    for name, key in references.exclude(known_empty).values_list("case__name", "mask"):
        if patient_of(name) not in marked and _marks_anything(key):
            marked.add(patient_of(name))
            if len(marked) > 1:
                return True
    return False


@lru_cache(maxsize=10_000)
def _marks_anything(key: str) -> bool:
    return marks_anything(path_of(key))
