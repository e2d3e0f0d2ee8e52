"""Each fault takes the drill, does its harm, and undoes what an administrator would undo."""

import os
import shutil
import signal
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import psutil
import redis

from tests.drills.cluster import TAKEOVER_SECONDS

RUNNING = "SELECT id, attempt, worker, job_id FROM jobs_task WHERE state = 'running'"


def busy_worker(drill):
    """The Celery worker that holds a task now, or else any."""
    names = [worker for _, _, worker, _ in drill.cluster.query(RUNNING) or []]
    busy = [process for name in names for process in drill.cluster.descendants(name)]
    return drill.random.choice(busy or drill.cluster.descendants("--queues") or [None])


def kill_a_workers_child(drill):
    with suppress(psutil.Error):
        if worker := busy_worker(drill):
            slots = [child for child in worker.children() if "spawn" in " ".join(child.cmdline())]
            for child in sorted(slots, key=lambda each: each.status() != "running")[:1]:
                child.kill()


def kill_a_whole_worker(drill):
    with suppress(psutil.Error):
        if worker := busy_worker(drill):
            for process in [worker, *worker.children()]:
                process.kill()


def kill_a_machine(drill):
    name = drill.random.choice([name for name in drill.cluster.commands if name != "redis"])
    drill.cluster.kill(name)
    drill.cluster.start(name)


def kill_the_web_server(drill):
    for process in drill.cluster.descendants("gunicorn"):
        with suppress(psutil.Error):
            process.kill()


def restart_redis_empty(drill):
    drill.cluster.kill("redis")
    time.sleep(drill.random.uniform(0.5, 4))  # sometimes too long for a client's own retries
    drill.cluster.start("redis")


def restart_postgres(drill):
    drill.cluster.pg_ctl("restart", "--mode", drill.random.choice(["fast", "immediate"]))


def pause_a_worker_until_taken_over(drill):
    held = {task[:2] for task in drill.cluster.query(RUNNING) or []}
    paused = []
    with suppress(psutil.Error):
        worker = busy_worker(drill)
        paused = [worker, *worker.children()] if worker else []
    _signal(paused, signal.SIGSTOP)
    # One that is paused inside a transaction holds its locks, and cannot be taken over.
    deadline = time.monotonic() + 3 * TAKEOVER_SECONDS
    while time.monotonic() < deadline and held & {
        t[:2] for t in drill.cluster.query(RUNNING) or []
    }:
        time.sleep(0.2)
    time.sleep(1)
    _signal(paused, signal.SIGCONT)


def _signal(processes, number):
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


def deliver_every_message_twice(drill):
    """For a few seconds."""
    deadline = time.monotonic() + 3
    if url := drill.cluster.variables.get("REDIS_URL"):
        _repeat_in_redis(redis.from_url(url, socket_timeout=1), deadline)
    seen = set()
    while not url and time.monotonic() < deadline:
        for message in set((drill.cluster.home / "broker").glob("*.msg")) - seen:
            copy = message.with_name(f"0_{uuid.uuid4()}{''.join(message.suffixes)}")
            seen |= {message, copy}
            with suppress(FileNotFoundError):
                os.link(message, copy)
        time.sleep(0.005)


def _repeat_in_redis(client, deadline):
    seen = set()
    with suppress(redis.RedisError), client.monitor() as monitor:
        while time.monotonic() < deadline:
            verb, queue, message = [*monitor.next_command()["command"].split(" ", 2), "", ""][:3]
            if verb.upper() == "LPUSH" and message not in seen:
                seen.add(message)
                client.lpush(queue, message)


def fill_the_disk(drill):
    filler = drill.cluster.home / "filler"
    with filler.open("wb", buffering=0) as file:
        with suppress(OSError):
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(filler).free)
        deadline = time.monotonic() + 2
        while time.monotonic() < deadline:  # whatever is freed meanwhile goes too
            with suppress(OSError):
                while True:
                    file.write(bytes(1 << 16))
            time.sleep(0.01)
    filler.unlink()


def cut_the_power(drill):
    """PostgreSQL, which is on another disk, keeps every commit: the files must have kept up."""
    with drill.cluster.switched_off():
        drill.cluster.disk.lose_power()


def cancel_a_job(drill):
    owned = f"{RUNNING} AND job_id IN (SELECT id FROM jobs_job WHERE project_id = {drill.project})"
    for *_, job_id in (drill.cluster.query(owned) or [])[:1]:
        drill.user.call("POST", f"/jobs/{job_id}/cancel")


def delete_an_import_or_a_run(drill):
    """One that shares its files with the job under way."""
    user, pause = drill.user, drill.random.uniform(0, 1.5)
    if drill.random.random() < 0.5:
        doomed = f"/runs/{user.run(drill.kept_dataset, 'patsi-cedd', descriptor='tamura')}"
    else:
        project = user.call("POST", "/projects", {"name": "Doomed"})["id"]
        user.upload(project, drill.random.choice(list(drill.workloads)))
        doomed = f"/projects/{project}"
    time.sleep(pause)
    user.call("DELETE", doomed)


def race_a_deletion(drill):
    """Comments and launches arrive while a dataset goes through the bin, and its project goes."""
    user, over = drill.user, Event()
    project = user.call("POST", "/projects", {"name": "Doomed"})["id"]
    dataset = user.dataset(project, drill.small_archive)
    run = user.run(dataset, "patsi-cedd")
    requests = {
        f"/runs/{run}/comments": {"text": "Too late"},
        f"/datasets/{dataset}/runs": {"preset": "patsi-cedd"},
    }

    def keep_asking(path):
        while not over.wait(0.05):
            user.raw("POST", path, requests[path], may_be_gone=True)

    with ThreadPoolExecutor() as pool:
        rivals = pool.map(keep_asking, requests)
        try:
            user.call("DELETE", f"/datasets/{dataset}")
            user.call(
                "POST", f"/projects/{project}/bin/restore", {"kind": "dataset", "id": dataset}
            )
            user.call("DELETE", f"/projects/{project}")
        finally:
            over.set()
        list(rivals)


def faults_for(cluster):
    faults = [
        kill_a_workers_child,
        kill_a_whole_worker,
        kill_a_machine,
        kill_the_web_server,
        pause_a_worker_until_taken_over,
        deliver_every_message_twice,
        cancel_a_job,
        delete_an_import_or_a_run,
        race_a_deletion,
    ]
    faults += [fill_the_disk, cut_the_power] * bool(cluster.disk)
    return faults + [restart_redis_empty, restart_postgres] * ("redis" in cluster.commands)
