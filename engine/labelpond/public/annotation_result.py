"""What `labelpond.annotate` returns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from labelpond.annotation import export
from labelpond.annotation.metrics import METRICS
from labelpond.annotation.model import Model
from labelpond.annotation.run import Outcome
from labelpond.errors import InputError, Problem
from labelpond.public.display import html_notes, html_table
from labelpond.public.paths import PathLike

SCORES, TAGS, REPORT, MODEL = "scores.csv", "tags.csv", "metrics.json", "model.safetensors"
SUSPECTS, MISSING = "suspects.csv", "missing.csv"
PHOTOS_SHOWN = 5


@dataclass(frozen=True, repr=False)
class TaggedPhotos:
    """The tags and scores that a run gave, with its model and its metrics."""

    outcome: Outcome
    notes: tuple[str, ...]  # how the labels were read, and what the figures rest on
    seed: int | None  # None when the model was given
    inputs: tuple[Path, ...]  # the user's tables, which saving must not overwrite

    @property
    def photos(self) -> tuple[str, ...]:
        """Return the tagged photos' paths within their folder, one for each row of `scores`."""
        return self.outcome.photos

    @property
    def concepts(self) -> tuple[str, ...]:
        """Return the concepts, one for each column of `scores`."""
        return self.outcome.prediction.concepts

    @property
    def scores(self) -> np.ndarray:
        """Return the scores as float32, photos by concepts. Higher is likelier."""
        return self.outcome.prediction.scores

    @cached_property
    def tags(self) -> dict[str, list[str]]:
        """Return each photo's tags, the likeliest first."""
        tags_of = self.outcome.prediction.tags_of
        return {photo: tags_of(row) for row, photo in enumerate(self.photos)}

    @cached_property
    def missing(self) -> dict[str, list[str]]:
        """Return the tags that incomplete training labels seem to lack, the likeliest first."""
        offers, missing = self.outcome.missing.tocoo(), defaultdict(list)
        for index in np.lexsort((-offers.data, offers.row)):
            photo = self.outcome.training_photos[offers.row[index]]
            missing[photo].append(self.concepts[offers.col[index]])
        return dict(missing)

    @property
    def metrics(self) -> dict[str, float | None]:
        """Return `map`, `f_macro` and the rest for the test photos, or nothing without any."""
        return self.outcome.evaluation.overall if self.outcome.evaluation else {}

    @property
    def concept_metrics(self) -> dict[str, dict[str, float | None]]:
        return self.outcome.evaluation.concepts if self.outcome.evaluation else {}

    @property
    def model(self) -> Model:
        return self.outcome.model

    @property
    def problems(self) -> tuple[Problem, ...]:
        """Return the files and rows that were left out, each with its reason."""
        return self.outcome.problems

    def to_frame(self) -> Any:
        """Return the scores as a pandas DataFrame, indexed by photo."""
        import pandas

        photos = pandas.Index(self.photos, name="image")
        return pandas.DataFrame(self.scores, photos, list(self.concepts))

    def save(self, folder: PathLike) -> Path:
        """Write the files of `labelpond annotate` into the folder, and return its path."""
        out, outcome = Path(folder).expanduser(), self.outcome
        protect_inputs(out, self.inputs)
        out.mkdir(parents=True, exist_ok=True)
        if self.seed is not None:
            outcome.model.save(out / MODEL)
        if outcome.training_photos:
            export.write_suspects(out / SUSPECTS, outcome.training_photos, outcome.model.fit)
        if self.missing:
            export.write_missing(out / MISSING, self.missing)
        export.write_scores(out / SCORES, outcome.photos, outcome.prediction)
        export.write_tags(out / TAGS, outcome.photos, outcome.prediction, outcome.model.paths)
        export.write_metrics(out / REPORT, outcome, self.seed)
        return out

    def summary(self) -> Iterator[tuple[str, str]]:
        """Yield the title and the text of each figure that a person should see."""
        fit, evaluation = self.model.fit, self.outcome.evaluation
        tuned = ", ".join(f"{name} = {value:g}" for name, value in fit.tuned.items())
        yield "Photos tagged", f"{len(self.photos):,}" + (f" ({tuned})" if tuned else "")
        if evaluation:
            yield "Concepts scored", f"{evaluation.covered:,}"
            if unseen := len(evaluation.unseen):
                yield "Test concepts left out, as no training photo has them", f"{unseen:,}"
            for key, metric in METRICS.items():
                yield metric.title, metric.format(evaluation.overall[key])
        if self.outcome.training_photos and fit.suspects:
            yield "Training labels to check", f"{len(fit.suspects):,} (in {SUSPECTS})"
        if offered := self.outcome.missing.nnz:
            yield "Tags that the training photos seem to lack", f"{offered:,} (in {MISSING})"

    def __repr__(self) -> str:
        return "\n".join(f"{title}: {text}" for title, text in self.summary())

    def _repr_html_(self) -> str:
        tags_of = self.outcome.prediction.tags_of
        first = enumerate(self.photos[:PHOTOS_SHOWN])
        examples = [(photo, ", ".join(tags_of(row))) for row, photo in first]
        return (
            html_table("", ["Figure", "Value"], self.summary())
            + html_table("The first photos:", ["Photo", "Tags"], examples)
            + html_notes(self.notes)
        )


def protect_inputs(out: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output folder in which a result would overwrite one of the inputs."""
    results = [
        out / name for name in (SCORES, TAGS, REPORT, SUSPECTS, MISSING) if (out / name).exists()
    ]
    for table in filter(Path.exists, inputs):
        if any(map(table.samefile, results)):
            raise InputError(f"The results would overwrite {table}. Choose another folder.")
