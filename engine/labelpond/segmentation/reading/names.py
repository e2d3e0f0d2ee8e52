"""What a file's path says about the case that it belongs to, and its part in it."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import sha256
from pathlib import PurePosixPath

from labelpond.segmentation.reading.source import VolumeSource, bare_name

MASK, BRAIN, UNNAMED = "mask", "brain", "scan"
ROLES = ("flair", "t2", "t1", "t1ce", UNNAMED, BRAIN, MASK)  # in the order of a case's files
WORDS = {
    "flair": r"(t2w?[-_ ]?)?flair|t2f",
    "t2": r"t2w?",
    "t1ce": r"t1w?[-_ ]?(ce|c|gd|post)",
    "t1": r"t1[wn]?",
    MASK: r"d?seg|segm|segmentation|ma?sk|labels?|gt|(ground[-_ ]?)?truth|roi|lesion-manual"
    r"|(?<=[-_. ])lesions?$",
}
ROLE_WORD = re.compile(
    r"(^|[-_. ])(" + "|".join(f"(?P<{r}>{w})" for r, w in WORDS.items()) + r")(?=$|[-_. ])",
    re.IGNORECASE,
)
PLAIN_WORD = r"(image|img|imaging|volume|scan)"
LAST_PLAIN_WORD = re.compile(rf"(^|[-_. ]){PLAIN_WORD}$", re.IGNORECASE)
FIRST_PLAIN_WORD = re.compile(rf"^{PLAIN_WORD}[-_. ]?", re.IGNORECASE)
BRAIN_MASK = re.compile(
    r"(desc-)?(brain(extraction)?|(?<![a-z])(hd-?)?bet|(synth|skull[-_]?)?strip(ped)?)[-_. ]?mask"
    r"|mask[-_. ]brain$|(?<=[-_. ])brain_(?P<part>parenchyma_)?segmentation",
    re.IGNORECASE,
)
AUTOMATIC = re.compile(r"[-_. ]automated(_approx)?$", re.IGNORECASE)
AUTOMATIC_NOTE = "Its name says that a program made it, and no person checked it."
SCAN_FOLDER = re.compile(
    r"(image|img|scan|volume|slice|dicom)s?|images(tr|ts|val|_structural(_unstripped)?|_dti|_dsc)",
    re.IGNORECASE,
)
MASK_FOLDER = re.compile(
    r"(mask|seg|segmentation|annotation)s|labels(tr|ts|val)|(images|automated)_segm", re.IGNORECASE
)
# ISLES and BraTS up to 2017 give each file a folder and a number of its own. OT is the mask.
REPOSITORY_NAME = re.compile(r"(vsd|smir)\.\w+\.\w+\.\w\.(mr_)?(?P<content>\w+)\.\d+", re.I)


@dataclass(frozen=True)
class Study:
    """A DICOM study, as far as the headers tell it from others. It is never shown or stored."""

    patient: str = field(repr=False)  # a digest of their name, id and birth date
    date: str = field(repr=False)
    uid: str = field(repr=False)
    is_identified: bool  # its patient id is more than an anonymiser's placeholder

    @property
    def visit(self) -> tuple[str, str]:
        return self.patient, self.date

    @property
    def digest(self) -> str:
        return sha256(ascii((self.patient, self.date, self.uid)).encode()).hexdigest()


@dataclass(frozen=True)
class NamedFile:
    source: VolumeSource
    folder: PurePosixPath  # without the folders that only sort files by role
    stem: str  # the name without its suffix and the word for its role
    role: str
    # Of a case's files with one role, the lowest is used. Two without a rank are a fault.
    rank: tuple[float, ...] = ()
    numbers: tuple[int, ...] = ()  # of a stack's slices
    study: Study | None = None
    set_aside: str = ""  # why no case should have it
    second_role: str = ""  # that it takes if a file of lower rank has its role
    folder_role: str = UNNAMED  # the contrast that its folder is named by
    is_bids: bool = False


def parse_name(path: PurePosixPath, source: VolumeSource) -> NamedFile:
    """Read a file's role, and the folder and stem of its case, from its path."""
    name = bare_name(path.name)
    if brain := BRAIN_MASK.search(name):
        # It is placed as the scan that it is named after. Of several, the main scan's is used.
        scan = parse_name(path.with_name(name.replace(brain[0], "").strip("-_. ") + ".nii"), source)
        return replace(scan, role=BRAIN, rank=(ROLES.index(scan.role), bool(brain["part"])))
    if listed := REPOSITORY_NAME.fullmatch(name):
        path = path.parent if path.parent.name == name else path
        name = MASK if listed["content"].upper() == "OT" else listed["content"]
        name = name if split_role(name)[1] != UNNAMED else f"{path.parent.name}_{name}"
    # As a folder's whole name, `lesion` is more likely a class of patients.
    stem, role = ("", MASK) if name.lower() in ("lesion", "lesions") else split_role(name)
    folder, folder_role = place_of(path.parent)
    role = folder_role if folder_role == MASK or role == UNNAMED else role
    file = NamedFile(source, folder, LAST_PLAIN_WORD.sub("", stem), role, folder_role=folder_role)
    if role == MASK and AUTOMATIC.search(stem):
        source = replace(source, notes=(AUTOMATIC_NOTE,))
        return replace(file, source=source, stem=AUTOMATIC.sub("", stem), rank=(1,))
    return file


def role_of(name: str) -> str:
    return BRAIN if BRAIN_MASK.search(name) else split_role(name)[1]


@lru_cache(maxsize=1024)
def place_of(folder: PurePosixPath) -> tuple[PurePosixPath, str]:
    """Return the folder without parts such as `images` and `flair`, and the role that they give."""
    kept, role = [], UNNAMED
    for part in folder.parts:
        stem, named = split_role(part)
        if MASK_FOLDER.fullmatch(part):
            role = MASK
        elif not stem:
            role = role if role == MASK else named
        elif not SCAN_FOLDER.fullmatch(part):
            kept.append(part)
    return PurePosixPath(*kept), role


def split_role(name: str) -> tuple[str, str]:
    """Take the last plain word for a role out of a name, as `flair` out of `P_T1_flair`."""
    words = list(ROLE_WORD.finditer(name))
    if not words:
        return name, UNNAMED
    word = next((word for word in reversed(words) if word[MASK]), words[-1])
    stem = (name[: word.start()] + name[word.end() :]).strip("-_. ")
    return stem, next(role for role in WORDS if word[role])
