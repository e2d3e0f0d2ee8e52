import pytest

from labelpond_web.jobs import lifecycle
from labelpond_web.results.segmentation import steps


def test_a_crashed_case_counts_as_a_miss_until_a_retry(
    signed_in, scans, finished, finish_jobs, monkeypatch
):
    run_case = steps.run_case

    def crash_on_the_first(files, *arguments, **options):
        if files.name == "phantom_01":
            raise ZeroDivisionError("division by zero")
        return run_case(files, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(steps, "run_case", crash_on_the_first)
        run = finished(scans, "tumour")
    failed, fine = run.cases.all()
    assert run.metrics["dice"] == pytest.approx(fine.headline["dice"] / 2)
    assert "ZeroDivisionError" in signed_in.get(run.get_absolute_url()).text
    assert signed_in.get(failed.get_absolute_url()).status_code == 200

    lifecycle.retry(run.job_id)
    finish_jobs()
    run.refresh_from_db()
    assert run.metrics["dice"] > 0.8
