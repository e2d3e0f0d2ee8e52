"""The Celery application, and the one message that it carries: "there is work in this queue"."""

import logging
import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import time_ns
from typing import Any

from celery import Celery
from django.conf import settings
from django.db import transaction
from kombu.exceptions import OperationalError
from kombu.transport import filesystem
from kombu.utils.json import dumps

WORK_TASK = "labelpond.work"
# Enough to fill every slot, so no more ever wait. Each task that ends sends the next wake-up.
MOST_WAKE_UPS = 64

logger = logging.getLogger(__name__)


class FolderChannel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **options: Any) -> None:
        # kombu writes in place, and a worker that reads the file while it is empty crashes.
        draft = Path(self.data_folder_out) / f"{time_ns()}_{uuid.uuid4()}"
        draft.write_text(dumps(payload))
        draft.rename(f"{draft}.{queue}.msg")


class FolderTransport(filesystem.Transport):
    Channel = FolderChannel


def _broker_options() -> dict[str, Any]:
    if settings.REDIS_URL:
        return {
            "broker_url": settings.REDIS_URL,
            "broker_transport_options": {"socket_connect_timeout": 2, "socket_timeout": 5},
            # A busy worker must not sit on wake-ups that an idle one could use. Late
            # acknowledgement would do that too, but often stalls a worker when Redis restarts.
            "worker_disable_prefetch": True,
        }
    folder = settings.HOME / "broker"
    (folder / "control").mkdir(parents=True, exist_ok=True)
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": f"{__name__}:FolderTransport",
        "broker_transport_options": {
            "data_folder_in": str(folder),
            "data_folder_out": str(folder),
            "control_folder": str(folder / "control"),
            "polling_interval": 0.05,
        },
        # One worker reads each queue, and under any limit it stalls for seconds between polls.
        "worker_prefetch_multiplier": 0,
    }


# Django's fix-up would load and check the whole site in every process.
app = Celery("labelpond", fixups=[])
app.conf.update(
    _broker_options(),
    broker_connection_max_retries=None,
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    # Forked children would inherit the thread pools of OpenMP, numba and ONNX Runtime.
    worker_pool_start_method="spawn",
    worker_proc_alive_timeout=60,
)


def wake(queue: str, slots: int = 1) -> None:
    """Ask that many slots to look for work, once the current transaction commits."""

    if slots:
        transaction.on_commit(partial(_send, str(queue), slots))


def drop_empty_messages() -> None:
    """Remove the wake-ups that a power cut has emptied, since each would crash a worker."""
    for message in (settings.HOME / "broker").glob("*_*-*.*.msg"):
        with suppress(FileNotFoundError):
            if not message.stat().st_size:
                message.unlink()


def fault() -> str | None:
    """Return why the broker cannot be reached, or None if it can."""
    connection = app.connection_for_write(transport_options={"max_retries": 0})
    try:
        with connection:
            connection.default_channel.queue_declare("quick")
    except (OperationalError, OSError, *connection.connection_errors) as error:
        return str(error).rstrip(".")
    return None


def _send(queue: str, count: int) -> None:
    """Try once, on a new connection, since kombu's reconnecting takes seconds and can crash."""
    wake_up = app.signature(WORK_TASK, args=[queue], queue=queue)
    connection = app.connection_for_write(transport_options={"max_retries": 0})
    try:
        with connection:
            waiting = connection.default_channel.queue_declare(queue).message_count
            for _ in range(min(count, MOST_WAKE_UPS - waiting)):
                wake_up.apply_async(connection=connection, retry=False)
    except (OperationalError, OSError, *connection.connection_errors) as error:
        logger.warning("Could not wake a worker; the next sweep will: %s", error)
