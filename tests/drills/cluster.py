"""An installation of real processes on loopback, which a drill may harm."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import psycopg

LABELPOND = Path(sys.executable).with_name("labelpond")
TAKEOVER_SECONDS = 6
MAKE_OWNER = """
from labelpond_web.startup import load_site
load_site()
from django.contrib.auth.models import User
from labelpond_web.projects.accounts import create_token
print(create_token(User.objects.create_user("owner"), "drill"))
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def postgres_programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")) or [shutil.which("pg_ctl")]
    return found[-1] and Path(found[-1]).parent


class Embedded:
    """`labelpond serve` alone. Its state is on a small disk of its own, if it may mount one."""

    def __init__(self, folder):
        self.folder, self.home, self.port = folder, folder / "home", free_port()
        self.home.mkdir(parents=True, exist_ok=True)
        self.url, self.log = f"http://127.0.0.1:{self.port}", (folder / "log").open("a")
        left_out = ("DATABASE_URL", "REDIS_URL", "LABELPOND_URL", "DJANGO_SETTINGS_MODULE")
        self.variables = {key: value for key, value in os.environ.items() if key not in left_out}
        self.variables["LABELPOND_HOME"] = str(self.home)
        self.variables["LABELPOND_TAKEOVER_SECONDS"] = str(TAKEOVER_SECONDS)
        self.commands = {"web": [LABELPOND, "serve", "--port", str(self.port), "--slots", "2"]}
        self.processes = {}
        self.has_own_disk = False

    def mount_small_disk(self):
        mount = ["mount", "-t", "tmpfs", "-o", "size=600m", "drill", self.home]
        self.has_own_disk = os.geteuid() == 0 and subprocess.call(mount, stderr=self.log) == 0

    def __enter__(self):
        for name in self.commands:
            self.start(name)
            if name == "web":
                self.wait_for_web()
        return self

    def __exit__(self, *_):
        for name in list(self.processes):
            self.kill(name)
        if self.has_own_disk:
            subprocess.check_call(["umount", "--lazy", self.home])
        self.log.close()

    def start(self, name):
        output = {"stdout": self.log, "stderr": self.log}
        self.processes[name] = subprocess.Popen(
            self.commands[name], env=self.variables, start_new_session=True, **output
        )

    def kill(self, name):
        """With all that it started, as when its machine loses power."""
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        while name == "web" and self._listens():
            time.sleep(0.05)

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def wait_for_web(self):
        """Until it has migrated, which it does before it starts gunicorn."""
        while not self.descendants("gunicorn"):
            assert self.processes["web"].poll() is None, f"See {self.log.name}"
            time.sleep(0.2)

    def descendants(self, word):
        """Those of our own processes whose command line has this word."""
        found = []
        for process in list(self.processes.values()):
            with suppress(psutil.Error):
                for child in psutil.Process(process.pid).children(recursive=True):
                    with suppress(psutil.Error):
                        found += [child] * (word in " ".join(child.cmdline()))
        return found

    def call(self, *command):
        return subprocess.run(command, env=self.variables, capture_output=True, text=True)

    def make_owner(self):
        """Returns their token."""
        return self.call(sys.executable, "-c", MAKE_OWNER).stdout.strip()

    def connect(self):
        return sqlite3.connect(self.home / "labelpond.sqlite3")

    def query(self, sql):
        """None while the database is down."""
        with suppress(sqlite3.Error, psycopg.Error), closing(self.connect()) as database:
            return database.execute(sql).fetchall()


class Team(Embedded):
    """PostgreSQL, Redis, a web server and two workers, with the compose file's commands."""

    def __init__(self, folder):
        super().__init__(folder)
        self.postgres_port, self.redis_port = free_port(), free_port()
        self.variables["DATABASE_URL"] = (
            f"postgres://postgres@127.0.0.1:{self.postgres_port}/postgres"
        )
        self.variables["REDIS_URL"] = f"redis://127.0.0.1:{self.redis_port}/0"
        self.variables["LABELPOND_SLOTS"] = "1"
        redis = ["redis-server", "--bind", "127.0.0.1", "--save", "", "--dir", folder]
        self.commands = {
            "redis": [*redis, "--port", str(self.redis_port)],
            "web": [LABELPOND, "serve", "--port", str(self.port), "--no-worker"],
            "worker 1": [LABELPOND, "worker"],
            "worker 2": [LABELPOND, "worker"],
        }

    def __enter__(self):
        (self.folder / "postgres").mkdir()
        if os.geteuid() == 0:
            shutil.chown(self.folder / "postgres", "postgres")
        self.pg_ctl("init", "-o", "--username postgres --auth trust --encoding UTF8 --no-sync")
        self.pg_ctl("start", "-o", f"-h 127.0.0.1 -p {self.postgres_port} -k ''")
        return super().__enter__()

    def __exit__(self, *details):
        self.pg_ctl("stop", "--mode", "immediate")
        super().__exit__(*details)

    def pg_ctl(self, *arguments):
        command = [postgres_programs() / "pg_ctl", "--pgdata", self.folder / "postgres", *arguments]
        user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        subprocess.check_call(command, user=user, cwd="/", stdout=self.log, stderr=self.log)

    def connect(self):
        return psycopg.connect(self.variables["DATABASE_URL"])
