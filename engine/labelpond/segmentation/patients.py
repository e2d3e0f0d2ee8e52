"""Which cases are visits of one patient, and in what order, as far as their names tell."""

import re
from contextlib import suppress
from datetime import date

DATE = re.compile(
    r"(?<!\d)(?:(?:19|20)\d\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?(?:0[1-9]|[12]\d|3[01])"
    r"|[0-3]\d[-_.][0-3]\d[-_.](?:19|20)\d\d)(?!\d)"
)
VISIT = re.compile(
    r"(?:ses|session|visit|tp|timepoint|week|month|follow-?up)[-_ ]?\d+"
    rf"|baseline|follow-?up|pre-?op|post-?op|{DATE.pattern}",
    re.IGNORECASE,
)
# What comes before a visit's number or date, in BIDS, BraTS 2023, TCGA and home-made names.
PATIENT = re.compile(
    r"(sub-[a-z0-9]+|brats-[a-z]+-\d+|tcga[-_]\w\w[-_]\w{4})(?![a-z0-9])"
    rf"|(.+?)[-_ .](?:{VISIT.pattern})(?![a-z])"
    rf"|(?:{DATE.pattern})[-_ .](.+)",
    re.IGNORECASE,
)
# Before a date, such a word names nobody: `patient_20200301` and `patient_20200302` are two people.
NOBODY = re.compile(r"(patient|pat|subject|case|id|study|exam|scan|image|mri?|brain|head)s?", re.I)
FIRST_VISIT = re.compile(r"baseline|(?<![a-z])pre", re.IGNORECASE)


def patient_name(case_name: str) -> str:
    """Return the part of a case's name that its patient's other visits share, or all of it."""
    found = PATIENT.match(case_name)
    name = next(filter(None, found.groups())) if found else case_name
    return case_name if NOBODY.fullmatch(name) and DATE.search(case_name) else name


def patient_of(case_name: str) -> str:
    """Return a key that is equal for one patient's visits."""
    return patient_name(case_name).casefold()


def visit_order(case_name: str) -> tuple[date, bool, list[int], str]:
    """Return a sort key: by date, then a baseline first, then by the numbers in the name."""
    visit = _visit(case_name)
    numbers = [int(number) for number in re.findall(r"\d+", visit)]
    return _date_in(visit) or date.min, not FIRST_VISIT.search(visit), numbers, visit.casefold()


def days_between(earlier: str, later: str) -> int | None:
    """Count the days between two cases whose names hold dates."""
    first, second = _date_in(_visit(earlier)), _date_in(_visit(later))
    return (second - first).days if first and second else None


def _visit(case_name: str) -> str:
    return case_name.replace(patient_name(case_name), "", 1)


def _date_in(text: str) -> date | None:
    """Find a date in the text.

    A year comes first or last. Last, dots mean day first, and dashes month first, as in TCIA.
    """
    if found := DATE.search(text):
        digits = re.sub(r"\D", "", found[0])
        if re.match(r"\d\d\D", found[0]):
            month, day = digits[:2], digits[2:4]
            if "." in found[0] or month > "12":
                month, day = day, month
            digits = digits[4:] + month + day
        with suppress(ValueError):
            return date.fromisoformat(digits)
    return None
