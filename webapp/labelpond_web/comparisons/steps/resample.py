"""Resampling an annotation run that is too large for a request."""

from functools import partial

from labelpond.arrays import save_arrays
from labelpond.comparison.resampling import RESAMPLERS
from labelpond.progress import between
from labelpond_web.comparisons.models import Resampling
from labelpond_web.comparisons.resampling import resample
from labelpond_web.comparisons.scoring.tested import Tested
from labelpond_web.jobs.work import Publish, Work, step


@step("comparison.resample", "Resampling the test photos, once for each run")
def resample_run(work: Work) -> Publish:
    resampling = Resampling.objects.filter(job=work.task.job_id)
    tested, share = Tested(resampling.get().run), 1 / len(RESAMPLERS)
    arrays = {
        metric: resample(tested, metric, between(work.progress, done * share, (done + 1) * share))
        for done, metric in enumerate(RESAMPLERS)
    }
    save_arrays(path := work.scratch / "resampled", arrays)
    return partial(resampling.update, values=work.store(path, ".safetensors"))
