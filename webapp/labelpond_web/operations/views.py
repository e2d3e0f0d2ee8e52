import shutil

from django.conf import settings
from django.db import connection
from django.db.models import Count
from django.http import HttpResponse
from django.template.response import TemplateResponse

from labelpond_web.jobs.models import ACTIVE, Job, Queue, State, Task, Worker
from labelpond_web.projects.access import Request


def status(request: Request) -> HttpResponse:
    """Show workers and queues to any account, since they explain a wait. No project is named."""
    running = Task.objects.filter(state=State.RUNNING).values_list("worker")
    busy = dict(running.annotate(Count("pk")))
    workers = Worker.alive().order_by("host", "queue")
    context = {
        "workers": [(worker, busy.get(worker.name, 0)) for worker in workers],
        "queues": [
            {
                "name": queue.label,
                "jobs": Job.objects.filter(queue=queue, state__in=ACTIVE).count(),
                "waiting": Task.runnable(queue).count(),
                "slots": sum(worker.slots for worker in workers if worker.queue == queue),
            }
            for queue in Queue
        ],
        "disk": shutil.disk_usage(settings.HOME),
        "database": connection.display_name,
        "broker": "Redis" if settings.REDIS_URL else "Embedded",
    }
    return TemplateResponse(request, "operations/status.html", context)
