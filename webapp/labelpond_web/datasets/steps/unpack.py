"""The start of an import, and what its later steps share."""

import os
from collections.abc import Iterable
from functools import partial

from labelpond.archives import unpack
from labelpond.errors import Problem
from labelpond_web.datasets.models import Import, ImportProblem
from labelpond_web.datasets.services import UPLOAD
from labelpond_web.jobs.work import Phase, Publish, Work, step

FILES = "files"


def import_of(work: Work) -> Import:
    return Import.objects.select_related("dataset").get(job=work.task.job_id)


def report(imported: Import, problems: Iterable[Problem]) -> None:
    ImportProblem.objects.bulk_create(
        ImportProblem(imported=imported, path=_storable(each.path), reason=_storable(each.reason))
        for each in problems
    )


def _storable(text: str) -> str:
    return os.fsencode(text).decode(errors="replace").replace("\0", "")


@step("import.unpack", "Unpacking", own_share=0.25)
def unpack_upload(work: Work) -> Publish:
    imported = import_of(work)
    problems = unpack(work.folder / UPLOAD, work.pass_on(FILES), work.progress)
    work.then(Phase(f"import.find-{imported.dataset.kind}", [{}]))
    return partial(report, imported, problems)
