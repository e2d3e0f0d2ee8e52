"""Noticing a worker that is alive but takes no work.

With the embedded broker, Celery's slots share one lock, and a slot that is killed while it holds
that lock leaves the others waiting for ever.
"""

import time
from datetime import timedelta

from django.db.models.functions import Now

from labelpond_web.jobs.models import Task, Worker

PATIENCE_SECONDS = 60  # longer than a worker takes to start


class Watchdog:
    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.last_excused = time.monotonic()

    def is_stalled(self) -> bool:
        """Tell whether work has waited for the whole last minute, untouched by this worker."""
        recently = Now() - timedelta(seconds=PATIENCE_SECONDS)
        touched = Task.objects.filter(worker=self.worker.name, heartbeat__gt=recently)
        if not Task.runnable(self.worker.queue).exists():
            self.last_excused = time.monotonic()
        return time.monotonic() - self.last_excused > PATIENCE_SECONDS and not touched.exists()
