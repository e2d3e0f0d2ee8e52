from functools import partial

from labelpond.editing.appearance import Appearance
from labelpond.segmentation.preparation import preparation_of
from labelpond.segmentation.reading import load_case
from labelpond_web.jobs.work import Publish, Work, step
from labelpond_web.results.models import preparation_path
from labelpond_web.viewer.models import CaseAppearance


@step("viewer.appearance", "Preparing the click tools")
def make_appearance(work: Work) -> Publish:
    rows = CaseAppearance.objects.filter(job=work.task.job_id)
    made, path = rows.get(), work.scratch / "appearance"
    loaded = load_case(made.case.files())
    case = preparation_of(loaded, preparation_path(made.case)).apply(loaded.scans)
    Appearance.of(case, made.contrast).with_proposal(case, made.contrast).save(path)
    return partial(rows.update, file=work.store(path, ".safetensors"))
