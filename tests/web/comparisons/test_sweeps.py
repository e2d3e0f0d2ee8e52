import pytest
from django.urls import reverse

from labelpond_web.comparisons.services.sweeps import start_sweep
from labelpond_web.jobs.models import Task
from labelpond_web.runs.models import Run


@pytest.fixture
def swept(signed_in):
    def post(dataset, **fields):
        fields = {f"set-{key}": values for key, values in fields.items()}
        url = reverse("new-sweep", args=[dataset.pk])
        return signed_in.post(url, {"preset": "patsi-cedd", "seed": 0, **fields})

    return post


def test_a_sweep_describes_once_and_ranks_by_validation(photos, swept, signed_in, finish_jobs):
    url = swept(photos, k="2, 9", descriptor=["cedd", "fcth"]).url
    assert signed_in.get(url).context["size"] == 0
    finish_jobs()
    steps = set(Task.objects.values_list("step", flat=True))
    assert "sweep.describe" in steps
    assert "annotation.describe" not in steps

    runs = list(photos.runs.order_by("pk"))
    for place, run in enumerate(runs):  # the test scores would give the opposite order
        assert run.validation["map"] > 0
        Run.objects.filter(pk=run.pk).update(validation={"map": place}, metrics={"map": -place})
    page = signed_in.get(url, {"columns": "k"})
    assert [row.values["run"] for row in page.context["table"].rows] == [r.name for r in runs[::-1]]
    assert page.context["chart"]["data"][0]["z"] == [[0, 1], [2, 3]]
    assert signed_in.get(page.context["compare_url"]).context["comparison"].baseline == runs[-1]

    Run.objects.filter(pk=runs[-1].pk).update(validation={}, is_starred=True)
    page = signed_in.get(url)
    assert [row.values["rank"] for row in page.context["table"].rows] == [1, 2, 3, None]
    assert "without a rank" in page.text

    assert signed_in.get(reverse("sweeps", args=[photos.pk])).context["table"].rows
    signed_in.post(reverse("delete-sweep", args=[photos.sweeps.get().pk]))
    assert list(photos.runs.all()) == runs[-1:]


def test_a_bad_grid_launches_nothing(photos, swept):
    assert "single run" in swept(photos, k="5").text
    assert swept(photos, k="5; many").context["form"].non_field_errors()[0].startswith("k: ")
    assert not photos.sweeps.exists()


def test_untrained_methods_are_ranked_on_other_cases_than_they_are_tested_on(
    scans, owner, signed_in, finish_jobs
):
    sweep = start_sweep(scans, owner, ["tumour", "paper"], {})
    finish_jobs()
    page = signed_in.get(sweep.get_absolute_url())
    ranking = page.context["ranking"]
    for run in scans.runs.all():
        dice = [case.headline["dice"] for case in run.cases.all()]
        assert [ranking.validation[run], ranking.test[run]] == dice
    assert "every second case is set aside" in page.text
    assert page.context["leaders"][0].preset == "tumour"
