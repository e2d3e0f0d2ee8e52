"""`labelpond.segment`."""

import os
import shutil
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from pydantic import ValidationError

from labelpond.errors import InputError, Problem, because_of
from labelpond.public.display import progress_bars, warn_of
from labelpond.public.output_folders import MODEL, check_destination, claim
from labelpond.public.paths import PathLike, existing
from labelpond.public.scan_inputs import cases_in
from labelpond.public.segmentation_result import SegmentedCases
from labelpond.segmentation import run
from labelpond.segmentation.export import write_lab_tables, write_report, write_table
from labelpond.segmentation.known_schemas import BUILT_IN
from labelpond.segmentation.methods.base import Method
from labelpond.segmentation.models import load_model
from labelpond.segmentation.outcome import CaseOutcome
from labelpond.segmentation.presets import PRESETS
from labelpond.segmentation.reading import CaseFiles, VolumeSource
from labelpond.segmentation.reading.source import DICOM
from labelpond.segmentation.schema import UNSTATED, LabelSchema, Region
from labelpond.segmentation.writing import MASK_FORMATS, write_beside
from labelpond.settings import override

TRAINED = "trained"


def segment(
    scans: Any,
    *,
    preset: str | Method | None = None,
    train: Any = None,
    model: Any = None,
    folds: int | None = None,
    labels: str | LabelSchema | None = None,
    regions: Mapping[str, Iterable[int]] | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    also: str | Iterable[str] = (),
    progress: bool = True,
    **more_settings: Any,
) -> SegmentedCases:
    """Segment brain MRI, and score the masks where there are references.

    Parameters
    ----------
    scans : path, nibabel image or mapping
        A folder, archive or file in any form that Labelpond reads. One case may also be a mapping
        such as `{"flair": image, "t2": "t2.nii.gz", "mask": image}`, and several cases a mapping
        from their names to those.
    preset : str or Method, optional
        The method. The default is "tumour", or "trained" with `train` or `folds`.
    train : like `scans`, optional
        Cases with masks to learn from.
    model : model or path, optional
        A fitted model or an ONNX network to apply, as `load_model` opens them.
    folds : int, optional
        Cross-validate over the patients in `scans`, with this many folds.
    labels : str or LabelSchema, optional
        What the references' values mean, where they alone do not say: "outline", "brats",
        "brats2023" or "tissue".
    regions : mapping, optional
        Regions to score in place of the built-in ones, such as `{"core": [1, 3]}`.
    settings : mapping, optional
        Changes to the preset. Keyword arguments work too.
    seed : int
        Equal inputs and seeds give equal masks.
    out : path, optional
        A folder for the masks and tables. Without it they last as long as the result does.
    also : str or list of str, optional
        Formats in which each mask is written too: "seg.nrrd", or "dicom-seg" for DICOM scans.
    progress : bool
        Whether a terminal or notebook shows progress bars.

    Returns
    -------
    SegmentedCases
        It has `metrics`, `cases`, `masks`, `model`, `problems` and `save`.

    Raises
    ------
    InputError
        If no case can be segmented. One that fails counts as a miss, with a warning.

    Examples
    --------
    >>> import labelpond
    >>> result = labelpond.segment("scans", preset="tumour")
    >>> result.metrics["dice"] > 0.8
    True
    >>> result.masks["phantom_01"].ndim
    3
    """
    if sum(each is not None for each in (train, model, folds)) > 1:
        raise InputError("Give only one of train, model and folds.")
    formats = [also] if isinstance(also, str) else list(also)
    if unknown := set(formats) - MASK_FORMATS.keys():
        raise InputError(
            f"Unknown format {min(unknown)!r}. Choose from: {', '.join(MASK_FORMATS)}."
        )
    if isinstance(model, str | os.PathLike):
        model = load_model(existing(model))
    changes = {**(settings or {}), **more_settings, **({} if folds is None else {"folds": folds})}
    method = override(_method(preset, model, train is not None or folds is not None), changes)
    model, schema = model and model.with_method(method), _schema(labels, regions or {})
    inputs = tuple(existing(each) for each in (scans, train) if isinstance(each, str | os.PathLike))
    folder = Path(out).expanduser() if out else Path(mkdtemp(prefix="labelpond-"))
    check_destination(folder, inputs)
    with TemporaryDirectory() as scratch, progress_bars(progress) as stages:
        cases, problems = cases_in(scans, Path(scratch, "scans"))
        if "dicom-seg" in formats and all(_scan(case).format != DICOM for case in cases):
            raise InputError("A DICOM SEG refers to a DICOM series, and these scans are not DICOM.")
        claim(folder)
        fitted = None
        if train is not None:
            examples, skipped = cases_in(train, Path(scratch, "train"))
            fitted, problems = run.train(examples, method, seed, stages), problems + skipped
            model = fitted.model
        if method.learns and not model:
            outcomes, fitted = run.cross_validate(cases, method, folder, seed, schema, stages)
        else:
            outcomes = run.segment_cases(cases, model or method, folder, seed, schema, stages)
        for format in formats:
            problems += _write_also(format, cases, outcomes, model or method, folder)
    if fitted:
        model, problems = fitted.model, problems + fitted.left_out
        model.save(folder / MODEL)
    record = {"preset": preset if isinstance(preset, str) else PRESETS.name_of(method)}
    write_table(folder / "metrics.csv", outcomes)
    write_lab_tables(folder, outcomes)
    how = record | {"parameters": PRESETS.dump(method), "seed": seed}
    write_report(folder / "metrics.json", how, outcomes, problems)
    by_name = {outcome.case: outcome for outcome in outcomes}
    result = SegmentedCases(by_name, tuple(problems), model, folder, inputs)
    if not out:
        weakref.finalize(result, shutil.rmtree, folder, ignore_errors=True)
    failures = [Problem(outcome.case, outcome.error) for outcome in outcomes if outcome.error]
    if len(failures) == len(outcomes):
        raise because_of("No case could be segmented.", failures)
    warn_of([*failures, *problems])
    return result


def _write_also(
    format: str, cases: list[CaseFiles], outcomes: list[CaseOutcome], method: Any, folder: Path
) -> Iterator[Problem]:
    contrasts = {outcome.case: outcome.main_contrast for outcome in outcomes}
    for case in cases:
        mask = folder / run.MASKS / f"{case.name}.nii.gz"
        try:
            scan = _scan(case, contrasts.get(case.name, ""))
            write_beside(mask, format, method.label_schema, scan)
        except InputError as error:
            yield Problem(case.name, str(error))


def _scan(case: CaseFiles, contrast: str = "") -> VolumeSource:
    """Return the case's scan with this contrast, or else its main one."""
    sources = case.sources
    return sources.get(contrast) or next(iter(sources.values()))


def _method(preset: str | Method | None, model: Any, must_learn: bool) -> Any:
    if model and preset and PRESETS.parse(preset).kind != model.method.kind:
        raise InputError(f"A model brings its own method, which is not {preset}.")
    if model:
        return model.method
    method = PRESETS.parse(preset or (TRAINED if must_learn else PRESETS.default))
    if must_learn and not method.learns:
        raise InputError(f"Training needs a preset that learns, such as {TRAINED}, not {preset}.")
    return method


def _schema(labels: str | LabelSchema | None, regions: Mapping[str, Iterable[int]]) -> LabelSchema:
    if isinstance(labels, str) and labels not in BUILT_IN:
        raise InputError(f"Unknown labels {labels!r}. Choose from: {', '.join(BUILT_IN)}.")
    schema = BUILT_IN[labels] if isinstance(labels, str) else labels or UNSTATED
    try:
        return schema.with_regions(Region(name, tuple(values)) for name, values in regions.items())
    except ValidationError as error:
        raise InputError(f"regions: {error.errors()[0]['msg']}.") from error
