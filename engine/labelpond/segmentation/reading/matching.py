"""Finding the case of each mask that comes without its scan, such as another tool's prediction."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from posixpath import commonpath

from labelpond.errors import Problem
from labelpond.progress import unreported
from labelpond.segmentation.reading.gathering import gather
from labelpond.segmentation.reading.names import BRAIN, MASK, UNNAMED, NamedFile, split_role
from labelpond.segmentation.reading.segments import with_segment_labels
from labelpond.segmentation.reading.source import PICTURES, SUFFIX, VolumeSource
from labelpond.segmentation.reading.stacks import stack_pictures

PREDICTION = re.compile(r"pred(icted|ictions?)?s?|out(put)?s?|results?|infer(ence|red)?")
PROBABILITY = re.compile(r"prob(a|abilit(y|ies))?s?|softmax|logits?|uncertainty")
FIRST_CHANNEL = "0000"  # tools that name a mask after nnU-Net's input keep this

Words = tuple[str, ...]


class CaseNames:
    def __init__(self, names: Sequence[str]) -> None:
        self._exact = {name.casefold(): name for name in names}
        self._by_words: dict[Words, list[str]] = defaultdict(list)
        for name in names:
            self._by_words[_words(name)].append(name)
        self._most_words = max(map(len, self._by_words), default=0)

    def fitting(self, spellings: Sequence[str]) -> list[str]:
        """Return the case that a spelling names, or else those that one names among other words."""
        exact = ([name] for each in spellings if (name := self._exact.get(each.casefold())))
        return next(exact, None) or next(filter(None, map(self._within, spellings)), [])

    def _within(self, text: str) -> list[str]:
        """List the cases named within a text.

        `a_left_pred` fits `a_left` rather than `a`. `a_2_pred` is some other case than `a`.
        """
        words = _words(text)
        spans = [
            (start, end)
            for start in range(len(words))
            for end in range(start + 1, min(start + self._most_words, len(words)) + 1)
            if words[start:end] in self._by_words
        ]
        return [
            name
            for start, end in spans
            if sum(first <= start and end <= last for first, last in spans) == 1
            and not any(w.isdecimal() and w != FIRST_CHANNEL for w in words[:start] + words[end:])
            for name in self._by_words[words[start:end]]
        ]


@dataclass(frozen=True)
class _Match:
    source: VolumeSource
    cases: list[str]  # that its path fits
    is_called_mask: bool
    is_called_other: bool  # a contrast or a probability map


def match_masks(
    root: Path,
    names: Sequence[str],
    confined: bool = False,
    known_labels: Mapping[int, str] | None = None,
) -> tuple[dict[str, VolumeSource], list[Problem]]:
    """Return each case's mask.

    A file that fits no case or several is a problem, and so are rivals for one case.
    """
    found, cases = gather(root, confined, False, unreported), CaseNames(names)
    named, _ = with_segment_labels(found.files, known_labels or {}, found.identities)
    files = list(_stacked([file for file in named if file.role != BRAIN], cases))
    wrapper = commonpath([file.source.path.parent for file in files] or [root])
    masks: dict[str, list[VolumeSource]] = defaultdict(list)
    for match in _likely_masks([_match(file, cases, wrapper) for file in files]):
        if len(match.cases) == 1:
            masks[match.cases[0]].append(match.source)
        else:
            found.problems.append(Problem(match.source.label, _unmatched(match.cases)))
    for name, (first, *others) in masks.items():
        if others:
            reason = f"{others[0].label} is also a mask of {name}, so neither is used. Keep one."
            found.problems.append(Problem(first.label, reason))
    return {name: own[0] for name, own in masks.items() if len(own) == 1}, found.problems


def _stacked(files: Sequence[NamedFile], cases: CaseNames) -> Iterator[NamedFile]:
    """Stack numbered pictures where the stack fits a case, and leave the others single."""
    pictures = [file for file in files if file.source.format == PICTURES]
    stacks = [
        stack
        for stack in stack_pictures(pictures, wanted=True)
        if stack.numbers and cases.fitting(_spellings(stack))
    ]
    slices = {path for stack in stacks for path in stack.source.paths}
    yield from stacks
    yield from (file for file in files if file.source.path not in slices)


def _match(file: NamedFile, cases: CaseNames, wrapper: str) -> _Match:
    fitting = cases.fitting(_spellings(file))
    # Neither the folder that wraps everything nor a case's own name says what a file holds.
    own = {word for name in fitting for word in _words(name)}
    words = set(_words(str(file.source.path.relative_to(wrapper)))) - own
    is_probability = any(map(PROBABILITY.fullmatch, words))
    is_mask = not is_probability and (file.role == MASK or any(map(PREDICTION.fullmatch, words)))
    is_contrast = file.role != UNNAMED and file.role not in own
    return _Match(file.source, fitting, is_mask, not is_mask and (is_probability or is_contrast))


def _likely_masks(matches: list[_Match]) -> list[_Match]:
    """Leave out the scans and probability maps that came along."""
    matches = [match for match in matches if not match.is_called_other] or matches
    called = [match for match in matches if match.is_called_mask]
    have_one = {case for match in called for case in match.cases}
    # A plain name beside a mask of the same case is a scan, and then so are all plain names.
    plain = {case for match in matches if not match.is_called_mask for case in match.cases}
    return called if have_one & plain else matches


def _spellings(file: NamedFile) -> list[str]:
    """List the parts of a file's path that may hold its case's name, the likeliest first."""
    folders = file.folder.parts
    whole = [] if len(file.source.paths) > 1 else [SUFFIX.sub("", file.source.path.name)]
    in_name = [*whole, file.stem, split_role(file.stem)[0], "_".join((*folders, file.stem))]
    return [*in_name, "_".join(folders), file.folder.name]


def _unmatched(cases: list[str]) -> str:
    if cases:
        return f"Its name fits {' and '.join(cases)}. Name it after one case."
    return "No case goes with this mask."


def _words(text: str) -> Words:
    return tuple(re.findall(r"[^\W_]+", text.casefold()))
