"""What each supervisor does every few seconds, so that no work stays stuck."""

from django.db.models.functions import Now
from django.dispatch import Signal

from labelpond_web.jobs import lifecycle
from labelpond_web.jobs.broker import wake
from labelpond_web.jobs.models import SILENCE_BEFORE_TAKEOVER, Queue, State, Task

swept = Signal()  # for other apps' housekeeping


def sweep() -> None:
    """Take tasks back from silent workers, and make up for lost messages."""
    silent = Task.objects.filter(state=State.RUNNING, heartbeat__lt=Now() - SILENCE_BEFORE_TAKEOVER)
    for task in silent:
        lifecycle.lose(task)
    for queue in Queue:
        wake(queue, Task.runnable(queue).count())
    swept.send_robust(sender=None)
