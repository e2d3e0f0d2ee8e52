"""The Celery task. Start a worker with `labelpond worker`, which also runs the sweep."""

import warnings

import django
from celery import Task
from celery.exceptions import SecurityWarning

from labelpond_web.startup import use_settings

# It recommends a Celery option that `labelpond` lacks, and buries the owner's link.
warnings.filterwarnings("ignore", "You're running the worker with superuser", SecurityWarning)

use_settings()
django.setup()

from labelpond_web.jobs.broker import WORK_TASK, app  # noqa: E402
from labelpond_web.jobs.runner import run_next  # noqa: E402


@app.task(name=WORK_TASK, bind=True)
def work(task: Task, queue: str) -> None:
    run_next(queue, worker=task.request.hostname)
