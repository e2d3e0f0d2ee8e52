from functools import partial

from labelpond.editing.appearance import Appearance
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.reading import CaseFiles, load_case
from labelpond_web.jobs.work import Publish, Work, step
from labelpond_web.viewer.models import CaseAppearance


@step("viewer.appearance", "Preparing the click tools")
def make_appearance(work: Work) -> Publish:
    rows = CaseAppearance.objects.filter(job=work.task.job_id)
    made, path = rows.get(), work.scratch / "appearance"
    scans = {scan.contrast: scan.file() for scan in made.case.scans.all()}
    case = prepare(load_case(CaseFiles(made.case.name, scans)).scans)
    Appearance.of(case, made.contrast).with_proposal(case, made.contrast).save(path)
    return partial(rows.update, file=work.store(path, ".safetensors"))
