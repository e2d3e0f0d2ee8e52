"""A real `labelpond serve`, with its workers, on a free port."""

import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pytest


@dataclass(frozen=True)
class Server:
    url: str
    setup_link: str
    home: Path
    log: Path
    process: subprocess.Popen


def team_environment():
    """A new database on the test PostgreSQL, and the test Redis."""
    postgres, redis = (os.environ.get(f"LABELPOND_TEST_{name}") for name in ("POSTGRES", "REDIS"))
    if not (postgres and redis):
        pytest.skip("needs PostgreSQL and Redis: source .ci/services")
    name = f"labelpond_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgres}/postgres", autocommit=True) as database:
        database.execute(f"CREATE DATABASE {name}")
    return {"DATABASE_URL": f"{postgres}/{name}", "REDIS_URL": redis}


@contextmanager
def serving(folder, environment=()):
    home, log = folder / "home", folder / "serve.log"
    variables = os.environ | {"LABELPOND_HOME": str(home), **dict(environment)}
    variables.pop("DJANGO_SETTINGS_MODULE", None)
    with log.open("w") as output:
        process = subprocess.Popen(
            [Path(sys.executable).with_name("labelpond"), "serve", "--port", "0"],
            env=variables,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        while not (link := re.search(r"(http://\S+)/setup/\w+/", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)
        yield Server(link[1], link[0], home, log, process)
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)  # as Ctrl-C does
        process.wait(60)
