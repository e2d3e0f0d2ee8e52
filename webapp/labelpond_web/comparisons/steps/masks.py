"""An imported segmentation run: read the masks for the preview, then relabel and score them."""

import json
from dataclasses import replace
from functools import partial

from labelpond.archives import unpack
from labelpond.comparison.mask_files import read_mask
from labelpond.errors import InputError, because_of
from labelpond.segmentation.pipeline import score_mask
from labelpond.segmentation.reading import VolumeSource, match_masks, read_volume, write_volume
from labelpond.segmentation.relation import relabel
from labelpond_web.comparisons.models import MaskImport
from labelpond_web.comparisons.services.imports import UPLOAD
from labelpond_web.datasets.models import Reference
from labelpond_web.jobs.store import path_of
from labelpond_web.jobs.work import Phase, Publish, Work, step
from labelpond_web.results.steps.visits import visits_phase
from labelpond_web.runs.services import run_of

FILES = "files"
MOST_LABELS = 300


@step("outside.find-masks", "Unpacking", own_share=0.2)
def find(work: Work) -> Publish:
    imported, folder = _import_of(work), work.pass_on(FILES)
    assert imported.dataset.current is not None
    problems = unpack(work.handed_over(UPLOAD), folder, work.progress)
    references = dict(imported.dataset.current.references.values_list("case__name", "pk"))
    names = {label.value: label.name for label in imported.dataset.current.schema.labels}
    masks, unmatched = match_masks(folder, list(references), confined=True, known_labels=names)
    if not masks:
        raise because_of(f"No mask is named after a case, such as {min(references)}.", unmatched)
    sources = {references[case]: source.to_json(folder) for case, source in masks.items()}
    work.pass_on("sources").write_text(json.dumps(sources))
    work.then(Phase("outside.read-mask", [{"reference_id": pk} for pk in sources]))
    listed = [(each.path, each.reason) for each in (*problems, *unmatched)]
    return partial(MaskImport.objects.filter(pk=imported.pk).update, problems=listed)


@step("outside.read-mask", "Reading masks")
def read(work: Work, reference_id: int) -> Publish:
    imported, stored = _import_of(work), work.scratch / "mask.nii.gz"
    reference = Reference.objects.get(pk=reference_id)
    sources = json.loads((work.folder / "sources").read_text())
    source = VolumeSource.from_json(sources[str(reference_id)], work.folder / FILES)
    save = partial(imported.masks.update_or_create, case_id=reference.case_id)
    try:
        mask, overlaps = read_mask(source, reference.files())
        if len({label for label, _, _ in overlaps}) > MOST_LABELS:
            raise InputError(f"{source.label} has over {MOST_LABELS} values, so it is no mask.")
    except InputError as error:
        return partial(save, defaults={"error": str(error)})
    write_volume(mask, stored)
    return partial(save, defaults={"content": work.store(stored, ".nii.gz"), "overlaps": overlaps})


@step("outside.plan-masks", "Planning", own_share=0.001)
def plan(work: Work) -> None:
    run = run_of(work)
    brought = set(run.mask_import.masks.values_list("case", flat=True))
    every = run.version.references.select_related("case")
    cases = [{"reference_id": each.pk} for each in every if each.mask or each.case_id in brought]
    work.then(
        Phase("outside.score-mask", cases, 100),
        visits_phase(every),
        Phase("segmentation.summarise", [{}]),
    )


@step("outside.score-mask", "Scoring cases")
def score(work: Work, reference_id: int) -> Publish:
    run, relabelled, key = run_of(work), None, ""
    reference, imported = run.version.references.get(pk=reference_id), run.mask_import
    outside = imported.masks.filter(case=reference.case_id).first()
    if outside and outside.content:
        relabelled = work.scratch / "mask.nii.gz"
        mask = read_volume(path_of(outside.content))
        write_volume(replace(mask, data=relabel(mask.data, dict(imported.mapping))), relabelled)
    outcome = score_mask(reference.files(), relabelled, run.scoring)
    if relabelled and not outcome.error:
        key = work.store(relabelled, ".nii.gz")
    if outside and outside.error:
        outcome = outcome.model_copy(update={"error": outside.error})
    values = {"mask": key, "outcome_json": outcome.model_dump_json()}
    return partial(run.cases.update_or_create, reference=reference, defaults=values)


def _import_of(work: Work) -> MaskImport:
    return MaskImport.objects.select_related("dataset").get(job=work.task.job_id)
