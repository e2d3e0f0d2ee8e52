"""The words of vendors' protocol names, as they appear in series' descriptions and files' names."""

import re
from dataclasses import dataclass
from functools import lru_cache

GAP = r"[-_. ]?"
AGENT = r"(contrast|contraste|gadolinium|gadovist|gadavist|dotarem|magnevist|gado?|gd|km|ce)"
# Of two terms that start alike, the earlier one is taken.
TERMS = {
    "visit": rf"(pre|post){GAP}(op|operative|surgery|treatment|rt)",
    "unenhanced": rf"(pre|no|non|wo|w/o|without|sans|ohne){GAP}{AGENT}|pre({GAP}(perf|dsc|dce))?"
    r"|native?|wo|w/o|unenhanced",
    "enhanced": rf"post({GAP}(perf|dsc|dce))?|{AGENT}|\+ ?[ck]|c ?\+|(?<=[-_ ])c$",
    "t2star": rf"t2w?{GAP}(\*|star)w?|swi|swip|swan|venbold|hemo|haemo|medic|merge",
    "t1ce": rf"t1w?{GAP}c(?![a-z]|{GAP}spine)|ct1",
    "flair": rf"flair|dark{GAP}fl(uid)?|da{GAP}fl|tirm|t2f",
    "t1": r"t1(wi?|n)?",
    "t2": r"t2(wi?)?",
    "t1_sequence": rf"(me)?mp{GAP}2?rage|f?spgr|bravo|tfe|vibe|lava|thrive",
    "density": rf"pdw?|proton{GAP}density",
    "diffusion": r"[di]?dwi|dti|dki|diff|diffusion|[de]?adc|trace|tracew|fa(?![-_ ]?\d)|b1000",
    "functional": r"ep2d|bold|fmri|perf|perfusion|dsc|dce|p?c?asl|r?cb[fv]",
    "phase": r"(phase|pha|ph|imaginary)(?![-_ ]?(\d|enc))",
    "derived": r"maps?|mapping|mip|minip|sub(?![-_ ]?\d)|subtr|subtraction|screen ?save",
    "scout": r"locali[sz]er|(aah?)?scout|(smart)?survey|loc|calibration",
    "other": r"tof|mra|mrv|angio|ciss|ci3d|fiesta|trufi|stir|dir|fgatir|inv[12]|fieldmap",
    "gradient": r"gre|ffe|fl[23]d|mpgr",
    "reformat": r"reformat(ted)?|rfmt|recon|mpr",
    "technique": r"ax(ial)?|sag(ittal)?|cor(onal)?|tra(ns)?|obl|[23]d|tse|f?r?fse|(?<![a-z])se(?!t)"
    rf"|spc|space|cube|vista|blade|prop(eller)?|mv(xd)?|dual|fs|fat{GAP}sat|spir|spair|ir|iso|ns"
    r"|sense|clear|wip|\d+(\.\d+)?mm|(?<=tra_|sag_|cor_|iso_|uid_)p[1-4]",
}
CONTRAST_TERMS = frozenset({"flair", "t2", "t1", "t1ce", "t1_sequence", "t2star"})
VENDOR_TERMS = frozenset({"technique", "gradient", "reformat", "t1_sequence"})

# Scanners run terms together, as in `AxT1+C`, and Philips puts a letter first, as in `sT1W`.
# A word counts only if it is all terms: `suppressed` does not hold `pre`, nor `pat1` `t1`.
ANY_TERM = "|".join(TERMS.values())
REST_OF_WORD = rf"(?:{ANY_TERM}){{0,4}}(?![^\W_])"
WORD = re.compile(
    rf"(?<![^\W_])(?:[servd](?=t[12]w|flair))?(?:{ANY_TERM}){REST_OF_WORD}|\+ ?c(?![^\W_])", re.I
)
TERM = re.compile(
    "(?:" + "|".join(f"(?P<{kind}>{terms})" for kind, terms in TERMS.items()) + ")"
    rf"(?={REST_OF_WORD})",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ProtocolWord:
    start: int
    end: int
    kinds: frozenset[str]  # the keys in `TERMS` of the terms that it is made of


@lru_cache(maxsize=4096)
def protocol_words(text: str) -> tuple[ProtocolWord, ...]:
    """Find the words of a text that consist of protocol terms alone."""
    return tuple(
        ProtocolWord(*word.span(), frozenset(map(_kind, TERM.finditer(text, *word.span()))))
        for word in WORD.finditer(text)
    )


def terms_in(text: str) -> frozenset[str]:
    """Return the kinds of term in a protocol's name, such as `t1` and `enhanced`."""
    return frozenset().union(*(word.kinds for word in protocol_words(text)))


def _kind(term: re.Match[str]) -> str:
    return next(kind for kind in TERMS if term[kind])
