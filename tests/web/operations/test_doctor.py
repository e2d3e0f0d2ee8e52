from click.testing import CliRunner
from django.utils import timezone

from labelpond_web.cli import main
from labelpond_web.jobs import broker, store
from labelpond_web.jobs.models import Queue, Worker
from labelpond_web.operations import marks


def problems():
    result = CliRunner().invoke(main, ["doctor"], catch_exceptions=False)
    lines = [line for line in result.output.splitlines() if line.startswith("problem")]
    assert len(result.output.splitlines()) == 6
    assert result.exit_code == bool(lines)
    return dict(line.removeprefix("problem ").split(": ", 1) for line in lines)


def test_each_problem_comes_with_what_to_do(photos, monkeypatch):
    assert "Start `labelpond serve`" in problems()["Workers"]
    for queue in Queue:
        Worker.objects.create(name=queue, host="here", queue=queue, slots=1, seen=timezone.now())
    assert not problems()

    store.path_of(photos.photos.first().stored).unlink()
    monkeypatch.setattr(broker, "fault", lambda: "Connection refused")
    found = problems()
    assert found.keys() == {"Files", "Broker"}
    assert found["Files"].startswith("1 of ")

    marks.write(marks.RESTORING, "killed")
    assert "Repeat that `labelpond restore`" in problems()["Database"]
