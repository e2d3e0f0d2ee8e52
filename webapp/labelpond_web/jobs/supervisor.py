"""Keeps this machine's server processes running, and sweeps for stalled work."""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from threading import Event

import joblib
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.db.models.functions import Now

from labelpond.devices import DEVICE_SETTING, torch_device
from labelpond_web.jobs import broker, lifecycle
from labelpond_web.jobs.models import Queue, Worker
from labelpond_web.jobs.sweep import sweep
from labelpond_web.jobs.watchdog import Watchdog

STOP_SECONDS = 5
GPU_SLOTS = 2  # one keeps the GPU busy while the other is between tasks
HEAD_START_SECONDS = 10
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    name: str
    arguments: Sequence[str]  # after `python -m`
    environment: dict[str, str] = field(default_factory=dict)
    listener: socket.socket | None = None
    worker: Worker | None = None

    def start(self) -> subprocess.Popen[bytes]:
        # -P: a user's own `celery.py` in the current folder must not be imported.
        command = [sys.executable, "-P", "-m", *self.arguments]
        return subprocess.Popen(
            command,
            env=os.environ | self.environment,
            pass_fds=[self.listener.fileno()] if self.listener else [],
            stdout=subprocess.DEVNULL,  # only banners: logs go to stderr
            # Ctrl-C reaches children too, and one that is still starting would print a traceback.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
        )


def web_server(listener: socket.socket) -> Service:
    command = (
        f"gunicorn labelpond_web.wsgi --bind fd://{listener.fileno()} --workers 2 --threads 8 "
        "--preload --graceful-timeout 2 --no-control-socket --log-level warning"
    )
    environment = dict.fromkeys(THREAD_LIMITS, "1") | {DEVICE_SETTING: "cpu"}
    return Service("web server", command.split(), environment, listener)


def workers(slots: int | None, *, leave_rest_to_others: bool = False) -> list[Service]:
    """Make one worker for each queue. Each slot's libraries get its share of the cores."""
    cores = joblib.cpu_count()
    slots = slots or cores
    on_cpu = dict.fromkeys(THREAD_LIMITS, str(max(1, cores // slots))) | {DEVICE_SETTING: "cpu"}
    general = [
        _worker(Queue.RUNS, slots, on_cpu),
        _worker(Queue.QUICK, min(max(slots, 2), 8), on_cpu),
    ]
    if torch_device() is None:
        return general
    gpu = _worker(Queue.GPU, GPU_SLOTS, dict.fromkeys(THREAD_LIMITS, str(cores)))
    return [gpu] if leave_rest_to_others else [*general, gpu]


def _worker(queue: Queue, slots: int, environment: dict[str, str]) -> Service:
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
    command = (
        f"celery --quiet --app labelpond_worker.tasks worker --queues {queue} "
        f"--concurrency {slots} --hostname {name} --loglevel warning "
        "--without-gossip --without-mingle --without-heartbeat"
    )
    record = Worker(name=name, host=socket.gethostname(), queue=queue, slots=slots)
    stop_at_once = {"REMAP_SIGTERM": "SIGQUIT"}  # and not after the chunk
    return Service(name, command.split(), environment | stop_at_once, worker=record)


class Running:
    """A service's current process."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self._start()

    def _start(self) -> None:
        self.process = self.service.start()
        self.watchdog = self.service.worker and Watchdog(self.service.worker)

    def keep_alive(self) -> None:
        if (status := self.process.poll()) is not None:
            logger.error("%s ended with status %s; restarting it.", self.service.name, status)
            self._start()
        elif self.watchdog:
            _with_database(self._check_in, self.watchdog)

    def _check_in(self, watchdog: Watchdog) -> None:
        watchdog.worker.seen = Now()
        watchdog.worker.save()
        if watchdog.is_stalled():
            logger.error("%s takes no work; stopping it.", self.service.name)
            _stop([self.process])


def supervise(services: Sequence[Service], on_start: Callable[[], None]) -> None:
    """Run until Ctrl-C or SIGTERM, restarting whatever dies or stalls."""
    stopping = Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    broker.drop_empty_messages()
    running = []
    try:
        for service in services:
            running.append(Running(service))
            if service.listener:  # or the workers' start would slow the first page down
                _await_answer(service.listener)
        on_start()
        while not stopping.is_set():
            for each in running:
                each.keep_alive()
            _with_database(sweep)
            stopping.wait(min(5, settings.TAKEOVER_SECONDS / 4))
    finally:
        _stop([each.process for each in running])
        for service in services:
            _with_database(_retire, service.name)


def _await_answer(listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    with suppress(OSError), closing(HTTPConnection(host, port, HEAD_START_SECONDS)) as server:
        server.request("GET", "/healthz", headers={"Host": "localhost"})
        server.getresponse()


def _retire(name: str) -> None:
    lifecycle.release(name)
    Worker.objects.filter(name=name).delete()


def _with_database(action: Callable[..., None], *arguments: object) -> None:
    try:
        close_old_connections()
        action(*arguments)
    except DatabaseError as error:
        logger.warning("The database did not answer: %s", error)
    except Exception:  # whatever it was, the other processes still need their supervisor
        logger.exception("%s failed", action.__name__)


def _stop(processes: Sequence[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for process in processes:
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
