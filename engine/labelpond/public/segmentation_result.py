"""What `labelpond.segment` returns."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nibabel

from labelpond.errors import Problem
from labelpond.public.display import html_notes, html_table
from labelpond.public.output_folders import check_destination
from labelpond.public.paths import PathLike
from labelpond.segmentation.metrics import METRICS
from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.run import MASKS, PROBABILITIES
from labelpond.segmentation.summary import Summary, summarise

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
