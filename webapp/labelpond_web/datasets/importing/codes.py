"""Codes in place of cases' names. A patient keeps theirs, and no other patient ever gets it."""

import hmac
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from labelpond.segmentation.patients import patient_name, patient_of, visit_order
from labelpond_web.datasets.importing.drafts import Draft
from labelpond_web.datasets.models import Dataset

CODE = re.compile(r"case-([0-9]{1,9})(_.*)?")
VISIT_NUMBER = re.compile(r"_visit([0-9]+)")


def keyed(dataset: Dataset, digest: str) -> str:
    """Return what may be stored of a patient's or a study's digest. It differs between datasets."""
    return digest and hmac.new(dataset.secret.encode(), digest.encode(), "sha256").hexdigest()


def last_code(dataset: Dataset | None, new_names: Iterable[str] = ()) -> int:
    """Return the highest number that the dataset has ever given out, or these names have."""
    names = [*new_names, *(dataset.cases.values_list("name", flat=True) if dataset else ())]
    numbers = (int(code[1]) for name in names if (code := CODE.fullmatch(name)))
    return max([dataset.last_code if dataset else 0, *numbers])


def coded(drafts: Sequence[Draft], dataset: Dataset | None) -> list[Draft]:
    """Give the drafts codes for names. A patient's visits share one.

    A DICOM study that the dataset has keeps its name, and another of that patient is a new visit.
    """
    studies, patients = _known(drafts, dataset)
    codes = (f"case-{number:03}" for number in count(last_code(dataset) + 1))
    renamed = {draft.name: studies[draft.study] for draft in drafts if draft.study in studies}
    visits: dict[str, list[Draft]] = defaultdict(list)
    for draft in drafts:
        if not draft.is_only_mask and draft.name not in renamed:
            visits[patient_of(draft.name)].append(draft)
    for own in visits.values():
        earlier = patients.get(own[0].patient, [])
        code = patient_name(earlier[0]) if earlier else next(codes)
        first = max(map(_visit_number, earlier), default=0) + 1
        for number, name in enumerate(sorted((each.name for each in own), key=visit_order), first):
            renamed[name] = f"{code}_visit{number}" if earlier or len(own) > 1 else code
    return [replace(draft, name=renamed.get(draft.name, draft.name)) for draft in drafts]


def _known(
    drafts: Sequence[Draft], dataset: Dataset | None
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Find the names that the dataset has for the drafts' studies, and for their patients."""
    studies: dict[str, str] = {}
    patients: dict[str, list[str]] = defaultdict(list)
    if dataset:
        digests = {keyed(dataset, each): each for d in drafts for each in (d.patient, d.study)}
        cases = dataset.cases.exclude(patient_key="").order_by("pk")
        for name, patient, study in cases.values_list("name", "patient_key", "study_key"):
            if study in digests:
                studies.setdefault(digests[study], name)
            if patient in digests:
                patients[digests[patient]].append(name)
    return studies, patients


def _visit_number(name: str) -> int:
    found = VISIT_NUMBER.search(name)
    return int(found[1]) if found else 1
