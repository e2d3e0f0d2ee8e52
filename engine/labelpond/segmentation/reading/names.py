"""What a file's name says about the case that it belongs to, and its part in it."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

MASK, UNNAMED = "mask", "scan"
SUFFIX = re.compile(r"\.nii(\.gz)?$", re.IGNORECASE)
ROLES = {  # in the order in which a case lists its scans
    "flair": r"(t2w?[-_ ]?)?flair|t2f",
    "t2": r"t2w?",
    "t1ce": r"t1w?[-_ ]?(ce|c|gd|post)",
    "t1": r"t1[wn]?",
    MASK: r"seg|segm|segmentation|mask|labels?|gt|(ground[-_ ]?)?truth",
}
ROLE_WORD = re.compile(
    r"(^|[-_. ])(" + "|".join(f"(?P<{r}>{w})" for r, w in ROLES.items()) + r")(?=$|[-_. ])",
    re.IGNORECASE,
)
BRAIN_MASK = re.compile(r"brain[-_. ]?mask", re.IGNORECASE)
SCAN_FOLDER = re.compile(r"images(tr|ts)?", re.IGNORECASE)
MASK_FOLDER = re.compile(r"masks|labels(tr|ts)?", re.IGNORECASE)


@dataclass(frozen=True)
class NamedFile:
    path: str
    folder: PurePosixPath
    stem: str  # the name without its suffix and the word for its role
    role: str  # a key of ROLES, or UNNAMED


def parse_name(path: str) -> NamedFile:
    file = PurePosixPath(path)
    stem, role = split_role(SUFFIX.sub("", file.name))
    if MASK_FOLDER.fullmatch(file.parent.name):
        return NamedFile(path, file.parent.parent, stem, MASK)
    folder = file.parent.parent if SCAN_FOLDER.fullmatch(file.parent.name) else file.parent
    return NamedFile(path, folder, stem, role)


def split_role(name: str) -> tuple[str, str]:
    """The last such word counts: `P_T1_flair` is the FLAIR of `P_T1`."""
    words = list(ROLE_WORD.finditer(name))
    if not words:
        return name, UNNAMED
    word = next((word for word in reversed(words) if word[MASK]), words[-1])
    stem = (name[: word.start()] + name[word.end() :]).strip("-_. ")
    return stem, next(role for role in ROLES if word[role])
