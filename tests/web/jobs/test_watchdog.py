from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.models import Queue, Worker
from labelpond_web.jobs.watchdog import PATIENCE_SECONDS, Watchdog
from labelpond_web.jobs.work import Phase


def test_a_worker_is_stalled_only_if_it_leaves_waiting_work_untouched(project):
    watchdog = Watchdog(Worker(name="worker", queue=Queue.QUICK))
    watchdog.last_excused -= 2 * PATIENCE_SECONDS
    assert not watchdog.is_stalled()

    lifecycle.start(project, Queue.QUICK, Phase("storage.tidy", [{}, {}]))
    assert not watchdog.is_stalled()
    watchdog.last_excused -= 2 * PATIENCE_SECONDS
    assert watchdog.is_stalled()
    lifecycle.claim(Queue.QUICK, "worker")
    assert not watchdog.is_stalled()
