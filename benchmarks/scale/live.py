"""Real deployments on loopback, with an owner and a project."""

import json
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPResponse
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urljoin
from urllib.request import Request, urlopen

import psutil

from benchmarks.scale import data
from tests.drills.cluster import Embedded
from tests.drills.user import User

SESSION_COOKIE, CSRF_SECRET = "labelpond-session", "a" * 32
FORM = "application/x-www-form-urlencoded"
SIGN_IN = """
import json, sys
from labelpond_web.startup import load_site
load_site()
from django.contrib.auth.models import User
from django.test import Client
from labelpond_web.projects.models import Project, Role
sessions = {}
for name in sys.argv[1:]:
    user, client = User.objects.get_or_create(username=name)[0], Client()
    Project.objects.get().memberships.get_or_create(user=user, defaults={"role": Role.REVIEWER})
    client.force_login(user)
    sessions[name] = client.session.session_key
print(json.dumps(sessions))
"""


@dataclass(frozen=True)
class Site:
    cluster: Embedded
    owner: User
    project: int

    def dataset(self, files: data.Files) -> int:
        return self.owner.dataset(self.project, data.as_zip(files, self.cluster.folder / "a.zip"))

    def forget_vectors(self) -> None:
        """Both the server's and the command line's."""
        for cache in self.cluster.home.glob("*vectors"):
            shutil.rmtree(cache)

    def sign_in(self, *names: str) -> dict[str, str]:
        """Their session keys. Those who have no account become reviewers."""
        return json.loads(self.cluster.call(sys.executable, "-c", SIGN_IN, *names).stdout)

    def page(self, session: str, path: str, form: dict[str, str] | None = None) -> str:
        with self.request(session, path, form and urlencode(form).encode()) as response:
            return response.read().decode()

    def request(
        self, session: str, path: str, body: bytes | None = None, kind: str = FORM
    ) -> HTTPResponse:
        """Follows redirects, and never tries twice."""
        cookie = f"{SESSION_COOKIE}={session}; csrftoken={CSRF_SECRET}"
        headers = {"Cookie": cookie, "X-CSRFToken": CSRF_SECRET, "Content-Type": kind}
        response = urlopen(Request(urljoin(self.cluster.url, path), body, headers))
        assert "/login/" not in response.url
        return response

    def cpu_seconds(self) -> float:
        """Of all the server's processes so far."""
        family = psutil.Process(self.cluster.processes["web"].pid).children(recursive=True)
        return sum(sum(member.cpu_times()[:2]) for member in family)


@contextmanager
def installed(deployment: type[Embedded]) -> Iterator[Embedded]:
    """Not yet started. Unlike in a drill, it takes over from silent workers at the usual pace."""
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)  # PostgreSQL may run as another user
        cluster = deployment(Path(folder))
        del cluster.variables["LABELPOND_TAKEOVER_SECONDS"]
        cluster.variables.pop("PYTHONDONTWRITEBYTECODE", None)  # an installation has its bytecode
        yield cluster


@contextmanager
def started(cluster: Embedded) -> Iterator[Site]:
    with cluster:
        owner = User(cluster.url, cluster.make_owner())
        yield Site(cluster, owner, owner.call("POST", "/projects", {"name": "Project"})["id"])


def seconds_until(is_so: Callable[[], object], every: float = 0.02, patience: float = 600) -> float:
    began = time.monotonic()
    while not is_so():
        assert time.monotonic() - began < patience
        time.sleep(every)
    return time.monotonic() - began


def wall_seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.monotonic()
    work(*arguments)
    return time.monotonic() - began
