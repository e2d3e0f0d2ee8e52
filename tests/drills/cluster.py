"""An installation of real processes on loopback, which a drill may harm."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Lock

import psutil
import psycopg

from tests.drills.disk import SmallDisk

LABELPOND = Path(sys.executable).with_name("labelpond")
TAKEOVER_SECONDS = 4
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


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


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
        self.disk, self.powered = None, Lock()

    def mount_small_disk(self):
        self.disk = SmallDisk.mounted(self.folder / "disk.img", self.home)

    def __enter__(self):
        self.start_all()
        return self

    def __exit__(self, *_):
        for name in list(self.processes):
            self.kill(name)
        if self.disk:
            self.disk.unmount()
        self.log.close()

    def start_all(self):
        for name in self.commands:
            self.start(name)
            if name == "web":
                self.wait_for_web()

    @contextmanager
    def switched_off(self):
        """Kill all of Labelpond's processes and Redis at one moment, and start them afterwards."""
        with self.powered:
            children = self.descendants("")
            for process in self.processes.values():
                os.killpg(process.pid, signal.SIGSTOP)
            for name in list(self.processes):
                self.kill(name)
            while any(map(is_alive, children)):
                time.sleep(0.02)
            yield
        self.start_all()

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

    def call(self, *command, **variables):
        environment = self.variables | variables
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)

    def make_owner(self):
        """Returns their token."""
        return self.call(sys.executable, "-c", MAKE_OWNER).stdout.strip()

    def connect(self):
        return sqlite3.connect(self.home / "labelpond.sqlite3")

    def query(self, sql):
        """None while the database is down."""
        with (
            self.powered,
            suppress(sqlite3.Error, psycopg.Error),
            closing(self.connect()) as database,
        ):
            return database.execute(sql).fetchall()

    def copy_database(self):
        older = sqlite3.connect(self.folder / "older.sqlite3")
        with closing(self.connect()) as database, closing(older):
            database.backup(older)

    def put_back_database(self):
        for file in self.home.glob("labelpond.sqlite3*"):
            file.unlink()
        shutil.copyfile(self.folder / "older.sqlite3", self.home / "labelpond.sqlite3")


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

    def copy_database(self):
        self._client("pg_dump", "--format", "custom", "--file", self.folder / "older.dump")

    def put_back_database(self):
        self._client("pg_restore", "--clean", self.folder / "older.dump")

    def _client(self, program, *arguments):
        url = self.variables["DATABASE_URL"]
        subprocess.check_call([postgres_programs() / program, "--dbname", url, *arguments])
