"""Which contrast a scan has: the one classifier for DICOM, dcm2niix's sidecars and files' names.

A folder named by a contrast alone is a person's choice, and wins. Otherwise the acquisition values
say which contrasts are possible, and words choose among those.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from labelpond.segmentation.reading.names import UNNAMED
from labelpond.segmentation.reading.protocols import terms_in

TITLES = {"flair": "FLAIR", "t2": "T2", "t1": "T1", "t1ce": "T1 with contrast"}
UNUSABLE = {
    "scout": "a localiser",
    "phase": "a phase image",
    "derived": "a map, projection or subtraction",
    "diffusion": "a diffusion scan",
    "functional": "an echo-planar, perfusion or functional scan",
    "t2star": "a T2* or susceptibility-weighted scan",
    "other": "a special sequence, such as STIR or angiography",
    "density": "a proton-density image",
}
IMAGE_TYPES = {
    "scout": {"LOCALIZER"},
    "phase": {"P", "PHASE", "PHASE MAP", "I", "IMAGINARY"},
    "derived": {"MIP", "MNIP", "MIN IP", "PROJECTION IMAGE", "SUB", "SUBTRACTION", "SCREEN SAVE"}
    | {"T1 MAP", "T2 MAP", "T2_STAR MAP", "T1_MAP", "T2_MAP"},
    "diffusion": {"DIFFUSION", "ADC", "TRACEW", "FA"},
    "functional": {"FMRI", "PERFUSION", "ASL"},
    "t2star": {"SWI", "SW_M_FFE"},
}
# In milliseconds, for the brain at 1 to 7 T.
SHORT_ECHO, LONG_ECHO = 40, 60
LONGEST_T1_GRADIENT_ECHO = 12
SHORT_REPETITION, SHORTEST_FLAIR_REPETITION = 1500, 4500
NULLS_FAT, NULLS_FLUID = 300, 1400  # inversion times below the first, and from the second


@dataclass(frozen=True)
class Acquisition:
    """What a header or sidecar says of a scan. A time that it does not give is 0."""

    description: str = field(default="", repr=False)  # it may name the patient
    echo_ms: float = 0
    repetition_ms: float = 0
    inversion_ms: float = 0
    sequence: frozenset[str] = frozenset()  # DICOM's SE, GR, IR and EP
    image_type: frozenset[str] = frozenset()
    has_agent: bool = False
    b_value: float = 0

    @property
    def times(self) -> str:
        named = {"TE": self.echo_ms, "TR": self.repetition_ms, "TI": self.inversion_ms}
        return ", ".join(f"{name} {ms:g} ms" for name, ms in named.items() if ms)


@dataclass(frozen=True)
class Classification:
    role: str  # a contrast, or `UNNAMED`
    unusable: str = ""  # why it is set aside
    doubt: int = 0  # of a case's scans with one contrast, the least doubted is used
    notes: tuple[str, ...] = ()
    second_role: str = ""  # that it takes if a less doubted scan has its role


def classify(scan: Acquisition, names: Sequence[str] = (), chosen: str = UNNAMED) -> Classification:
    """Decide a scan's contrast.

    `names` are those of its file and folder, the more telling first. They count only where the
    description says nothing. `chosen` is the contrast that its folder is named by.
    """
    found = _by_evidence(scan, names)
    if chosen == UNNAMED or "scout" in terms_in(scan.description) or found.role == chosen:
        return found
    if found.role == UNNAMED and not found.unusable:
        return Classification(chosen, doubt=found.doubt)
    seems = found.unusable or f"It seems to be {TITLES[found.role]}."
    note = f"{seems} It is taken as {TITLES[chosen]}, as its folder is named."
    return Classification(chosen, doubt=4 if found.unusable else 3, notes=(note,))


def preference(kind: Classification, slices: int, echo: float) -> tuple[float, ...]:
    """Return a sort key among a case's scans of one contrast, which puts the one to use first.

    `echo` is a time or a number. The latest echo is the most T2-weighted, and the first the least.
    """
    return kind.doubt, -slices, -echo if kind.role == "t2" else echo


def _by_evidence(scan: Acquisition, names: Sequence[str]) -> Classification:
    texts = [terms_in(text) for text in (scan.description, *names)]
    telling = next((terms for terms in texts if _kind_named(terms)), frozenset())
    named, possible = _kind_named(telling), _kinds_measured(scan)
    if named in UNUSABLE and named != "density":  # timings cannot tell most of these from scans
        kind = named
    else:
        kind = named if named in possible or not possible else possible[0]
    if kind in UNUSABLE:
        times = f" ({scan.times})" if scan.times and kind == "density" else ""
        return Classification(UNNAMED, f"It is {UNUSABLE[kind]}{times}.")
    notes = []
    if named in TITLES and kind in TITLES and named != kind:
        notes.append(f"It is named as {TITLES[named]}, but {scan.times} make it {TITLES[kind]}.")
    is_derived = bool(scan.image_type & {"DERIVED", "MPR", "REFORMATTED", "R", "REAL"})
    doubt = 2 if is_derived else int("reformat" in telling)
    found = Classification(kind or UNNAMED, doubt=doubt, notes=tuple(notes))
    # A folder called `post` may be a visit, so a name must also say T1.
    about_t1 = texts[0].union(*(terms for terms in texts[1:] if _kind_named(terms) == "t1"))
    return _with_enhancement(found, scan.has_agent, about_t1) if kind == "t1" else found


def _with_enhancement(t1: Classification, has_agent: bool, terms: frozenset[str]) -> Classification:
    says_before, says_after = "unenhanced" in terms, bool(terms & {"enhanced", "t1ce"})
    if has_agent and says_before and not says_after:
        # Some scanners record the agent in every series of the study.
        note = "It is named as taken before contrast, but its header records an agent."
        return Classification("t1ce", "", t1.doubt + 3, (*t1.notes, note), second_role="t1")
    return replace(t1, role="t1ce") if has_agent or (says_after and not says_before) else t1


def _kind_named(terms: frozenset[str]) -> str:
    """Return a contrast or a key of `UNUSABLE`, or nothing. Here "t1" includes T1 with contrast."""
    if unusable := next((kind for kind in UNUSABLE if kind in terms - {"density"}), None):
        return unusable
    if terms & {"t1", "t1ce"}:  # T1 FLAIR is T1-weighted
        return "t1"
    if "flair" in terms:
        return "flair"
    if "t2" in terms:
        return "t2star" if "gradient" in terms else "t2"
    return "density" if "density" in terms else "t1" if "t1_sequence" in terms else ""


def _kinds_measured(scan: Acquisition) -> tuple[str, ...]:
    """Return the kinds that the acquisition values allow, the likeliest first, or none."""
    for kind, marks in IMAGE_TYPES.items():
        if scan.image_type & marks:
            return (kind,)
    if scan.b_value > 0 or "EP" in scan.sequence:
        return ("diffusion" if scan.b_value > 0 else "functional",)
    echo, repetition, inversion = scan.echo_ms, scan.repetition_ms, scan.inversion_ms
    is_inverted, is_gradient = "IR" in scan.sequence, "GR" in scan.sequence
    if is_gradient and echo:
        return ("t1",) if echo <= LONGEST_T1_GRADIENT_ECHO else ("t2star",)
    if inversion >= NULLS_FAT:
        if 0 < echo < SHORT_ECHO:
            return ("t1",)
        return ("flair",) if inversion >= NULLS_FLUID and not is_gradient else ()
    if inversion and is_inverted and repetition >= SHORT_REPETITION:
        return ("other",)
    if echo >= LONG_ECHO:
        if is_inverted:
            return ("flair", "t2")
        # Anonymisers and some scanners leave the inversion time out.
        return ("t2",) if 0 < repetition < SHORTEST_FLAIR_REPETITION else ("t2", "flair")
    if not 0 < echo < SHORT_ECHO:
        return ()
    if not repetition:
        return ("density",) if "t2" in terms_in(scan.description) else ()
    if repetition < SHORT_REPETITION:
        return ("t1",)
    return ("t1", "density") if is_inverted else ("density", "t1")
