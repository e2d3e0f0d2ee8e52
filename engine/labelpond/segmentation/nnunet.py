"""Writing cases in the raw layout that nnU-Net 2 trains on."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from labelpond.errors import InputError, Problem
from labelpond.progress import Progress, unreported
from labelpond.segmentation.grids import resample
from labelpond.segmentation.reading import CaseFiles, load_case, write_volume
from labelpond.segmentation.reading.case_files import role_order
from labelpond.segmentation.relation import relabel
from labelpond.segmentation.schema import LabelSchema

ENDING = ".nii.gz"


def write_nnunet(
    folder: Path,
    cases: Sequence[CaseFiles],
    schema: LabelSchema,
    *,
    with_scans: bool = True,
    progress: Progress = unreported,
) -> list[Problem]:
    """Write `dataset.json`, `labelsTr`, `imagesTr` and, for cases with no mask, `imagesTs`.

    nnU-Net needs labels numbered 1, 2, 3 and so on, and every case with the same contrasts on one
    grid. So labels are renumbered in the order of their values, and scans are resampled to the
    main one. Returns the cases that were left out: unreadable ones, and those that lack one of the
    commonest set of contrasts.
    """
    sets = Counter(tuple(sorted(case.scans, key=role_order)) for case in cases)
    contrasts = max(sets, key=lambda each: (sets[each], len(each)), default=())
    labels = sorted(schema.labels, key=lambda label: label.value)
    numbers = {label.value: number for number, label in enumerate(labels, 1)}
    problems, labelled = [], 0
    for done, case in enumerate(cases):
        progress(done / len(cases))
        try:
            _write_case(folder, case, contrasts, numbers, with_scans)
        except InputError as error:
            problems.append(Problem(case.name, str(error)))
        else:
            labelled += bool(case.mask)
    names = {label.name: numbers[label.value] for label in labels}
    description = {
        "channel_names": dict(enumerate(contrasts)),
        "labels": {"background": 0, **names},
        "numTraining": labelled,
        "file_ending": ENDING,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "dataset.json").write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")
    return problems


def _write_case(
    folder: Path,
    files: CaseFiles,
    contrasts: Sequence[str],
    numbers: dict[int, int],
    with_scans: bool,
) -> None:
    if lacking := [contrast for contrast in contrasts if contrast not in files.scans]:
        raise InputError(f"It has no {' or '.join(lacking)} scan, which the other cases have.")
    wanted = contrasts if with_scans else contrasts[:1]
    case = load_case(replace(files, scans={name: files.scans[name] for name in wanted}))
    main, volumes = case.scans[contrasts[0]], {}
    for channel, contrast in enumerate(contrasts if with_scans else ()):
        name = f"images{'Tr' if case.mask else 'Ts'}/{case.name}_{channel:04}"
        volumes[name] = resample(case.scans[contrast], main).data
    if case.mask:
        mask = resample(case.mask, main, labels=True)
        volumes[f"labelsTr/{case.name}"] = relabel(mask.data, numbers)
    for name, data in volumes.items():
        path = folder / f"{name}{ENDING}"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_volume(replace(main, data=data), path)
