"""The Celery task. Start a worker with `labelpond worker`, which also runs the sweep."""

import warnings

from celery import Task
from celery.exceptions import SecurityWarning
from celery.signals import worker_process_init
from django.db import close_old_connections

from labelpond_web.startup import load_site, use_settings

# It recommends a Celery option that `labelpond` lacks, and buries the owner's link.
warnings.filterwarnings("ignore", "You're running the worker with superuser", SecurityWarning)

use_settings()

from labelpond_web.jobs.broker import WORK_TASK, app  # noqa: E402


@worker_process_init.connect
def prepare_slot(**_: object) -> None:
    """Load the site in the slots only.

    Their parent just passes messages on, and needs no engine.
    """
    load_site()


@app.task(name=WORK_TASK, bind=True)
def work(task: Task, queue: str) -> None:
    from labelpond_web.jobs.runner import run_next

    close_old_connections()
    run_next(queue, worker=task.request.hostname)
