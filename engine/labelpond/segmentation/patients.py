"""Which cases are visits of one patient, as far as their names tell."""

import re

from labelpond.segmentation.reading.names import VISIT

# What comes before a visit's number or date, in BIDS, BraTS 2023, TCGA and home-made names.
PATIENT = re.compile(
    r"(sub-[a-z0-9]+|brats-[a-z]+-\d+|tcga[-_]\w\w[-_]\w{4})(?![a-z0-9])"
    rf"|(.+?)[-_ .](?:{VISIT.pattern})(?![a-z])",
    re.IGNORECASE,
)


def patient_of(case_name: str) -> str:
    found = PATIENT.match(case_name)
    return (found[1] or found[2] if found else case_name).casefold()
