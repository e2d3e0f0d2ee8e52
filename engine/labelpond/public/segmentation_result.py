"""What `labelpond.segment` returns, and the folder that holds its files."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nibabel

from labelpond.errors import InputError, Problem
from labelpond.public.display import html_notes, html_table
from labelpond.public.photo_inputs import PathLike
from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.run import MASKS, PROBABILITIES
from labelpond.segmentation.summary import Summary, summarise
from labelpond.segmentation.writing import MASK_FORMATS

MARKER = ".labelpond-output"  # says that the files beside it may be overwritten
MODEL = "model.safetensors"
SUMMARY_COLUMNS = ("mean", "95% interval", "median", "cases")


@dataclass(frozen=True, repr=False)
class SegmentedCases:
    """The masks that a run gave, with its metrics and any model."""

    cases: Mapping[str, CaseOutcome]  # by name: each one's metrics, confidence, notes or error
    problems: tuple[Problem, ...]  # the files and cases that were left out
    model: Any  # None for a method that needs no training
    folder: Path  # holds the files; unless the run had an `out`, for as long as this result lives
    inputs: tuple[Path, ...]

    @cached_property
    def summary(self) -> dict[str, dict[str, Summary]]:
        """Return each metric's mean, median and interval by region, the headline region first."""
        return summarise(self.cases.values())

    @property
    def metrics(self) -> dict[str, float]:
        """Return the means over the cases, such as `dice`, for the headline region."""
        headline = next(iter(self.summary.values()), {})
        return {key: summary.mean for key, summary in headline.items()}

    @property
    def masks(self) -> Mapping[str, nibabel.Nifti1Image]:
        """Return each case's mask, on its main scan's grid. A case that failed has none."""
        return _Images(self, MASKS)

    @property
    def probabilities(self) -> Mapping[str, nibabel.Nifti1Image]:
        """Return each voxel's probability of not being background, where the method has one."""
        return _Images(self, PROBABILITIES)

    def to_frame(self) -> Any:
        """Return `metrics.csv` as a pandas DataFrame, with a row for each case and region."""
        import pandas

        return pandas.read_csv(self.folder / "metrics.csv", dtype={"case": str})

    def save(self, folder: PathLike) -> Path:
        """Write the files of `labelpond segment` into the folder, and return its path."""
        out = Path(folder).expanduser()
        if out.resolve() != self.folder.resolve():
            check_destination(out, self.inputs)
            for kind in (MASKS, PROBABILITIES):  # an earlier run's would pass for this one's
                for name in self.cases:
                    (out / kind / f"{name}.nii.gz").unlink(missing_ok=True)
            shutil.copytree(self.folder, out, dirs_exist_ok=True, copy_function=shutil.copyfile)
        return out

    def summary_rows(self, region: str) -> Iterator[tuple[str, ...]]:
        """Yield each metric's title, followed by its `SUMMARY_COLUMNS` as text."""
        for key, each in self.summary[region].items():
            show = METRICS[key].format
            interval = "" if each.low is None else f"{show(each.low)} to {show(each.high)}"
            yield METRICS[key].title, show(each.mean), interval, show(each.median), str(each.count)

    def __repr__(self) -> str:
        line, lines = "{:<28}{:>9}{:>20}{:>9}{:>7}".format, [self._headline()]
        for region in self.summary:
            lines += ["", line(region, *SUMMARY_COLUMNS)]
            lines += [line(*row) for row in self.summary_rows(region)]
            if misses := [n for n, case in self.cases.items() if case.status(region) == "missed"]:
                lines.append(f"Missed altogether: {', '.join(misses)}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        tables = (
            html_table("", [region, *SUMMARY_COLUMNS], self.summary_rows(region))
            for region in self.summary
        )
        remarks = [
            (name, ", ".join(case.flags), " ".join([case.error, *case.notes]).strip())
            for name, case in self.cases.items()
            if case.flags or case.error or case.notes
        ]
        remarked = html_table("Cases to check:", ["Case", "Flags", "Notes"], remarks)
        return html_notes([self._headline()]) + "".join(tables) + remarked

    def _headline(self) -> str:
        done = sum(not case.error for case in self.cases.values())
        return f"Segmented {done} of {len(self.cases)} cases"


class _Images(Mapping[str, nibabel.Nifti1Image]):
    """Each image is read when it is asked for, and then needs its file no more."""

    def __init__(self, result: SegmentedCases, kind: str) -> None:
        self._result = result  # which keeps the folder alive
        paths = {name: result.folder / kind / f"{name}.nii.gz" for name in result.cases}
        self._paths = {name: path for name, path in paths.items() if path.exists()}

    def __getitem__(self, name: str) -> nibabel.Nifti1Image:
        stored = nibabel.Nifti1Image.from_filename(self._paths[name])
        return nibabel.Nifti1Image(stored.dataobj[...], stored.affine, stored.header)

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def check_destination(
    out: Path, inputs: Sequence[Path], kinds: Sequence[str] = (MASKS, PROBABILITIES)
) -> None:
    """Our files must neither replace the user's own, nor be read as references by the next run."""
    folders = [out / kind for kind in kinds]
    for ours in map(Path.resolve, folders):
        for theirs in map(Path.resolve, inputs):
            if ours.is_relative_to(theirs) or theirs.is_relative_to(ours):
                raise InputError(
                    "Choose a folder outside the scans, or new masks would mix with your files."
                )
    suffixes = (".nii.gz", *MASK_FORMATS.values())
    foreign = [file for each in folders for file in each.rglob("*") if file.name.endswith(suffixes)]
    if MASKS in kinds:
        foreign[:0] = out.glob(MODEL)
    if foreign and not _marker(out, kinds).exists():
        raise InputError(f"Labelpond did not write {foreign[0]}. Choose another folder.")


def claim(out: Path, kinds: Sequence[str] = (MASKS,)) -> None:
    (out / kinds[0]).mkdir(parents=True, exist_ok=True)
    _marker(out, kinds).touch()


def _marker(out: Path, kinds: Sequence[str]) -> Path:
    """Return the command's own marker, which cannot give away another command's folders."""
    return out / (MARKER if MASKS in kinds else f"{MARKER}-{kinds[0]}")
