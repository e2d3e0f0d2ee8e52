import os

from labelpond_web.jobs import store
from labelpond_web.jobs.work import job_folder
from labelpond_web.operations.audit import audit, remove_orphans


def test_each_kind_of_fault_is_found(photos):
    assert audit().is_clean
    gone, damaged = (store.path_of(photo.thumbnail) for photo in photos.photos.all()[:2])
    gone.unlink()
    damaged.write_bytes(b"rot")
    stray, left_over = (
        gone.with_name(gone.name[:2] + "0" * 62),
        job_folder(photos.last_import.job_id),
    )
    stray.touch()
    left_over.mkdir()
    os.utime(left_over, (0, 0))

    found = audit()
    assert (found.missing, found.damaged, found.orphaned) == ([gone], [damaged], [stray, left_over])
    remove_orphans()
    assert not audit().orphaned
