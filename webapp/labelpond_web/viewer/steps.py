from dataclasses import replace
from functools import partial

from labelpond.segmentation.methods.tumour.method import Tumour, outline_lesion
from labelpond.segmentation.reading import load_case, write_volume
from labelpond_web.jobs.work import Publish, Work, step
from labelpond_web.viewer.models import BoxSegmentation


@step("viewer.box", "Segmenting the box")
def segment_box(work: Work) -> Publish:
    boxes = BoxSegmentation.objects.filter(job=work.task.job_id)
    box = boxes.get()
    case = load_case(replace(box.reference.files(), mask=None))
    found = outline_lesion(case.scans, box_mm=box.corners_mm)
    scan = case.scans[Tumour().main_contrast(case.scans)]
    write_volume(replace(scan, data=found.labels), work.scratch / "mask.nii.gz")
    return partial(boxes.update, mask=work.store(work.scratch / "mask.nii.gz", ".nii.gz"))
