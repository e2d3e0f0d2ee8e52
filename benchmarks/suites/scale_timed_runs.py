"""Runs on an idle `labelpond serve` with two slots, in wall time.

The photos are 3,000 crops of Corel-5k's with `patsi-hsv`, and the scans 8 of BraTS's FLAIR scans
with `tumour`. The server's time is from the launch until the run's page has been received, asking
as often as the waiting page does; the dataset is already imported. The command line has the same
two cores and files. Both start with no cached vector, and with numba's cache warm.

First progress is when a task that follows the planning first reports any, in the first run of each
kind since the server started. A cancelled run has stopped when its workers have removed their
attempts' folders; the figure is the longest of three cancellations.
"""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Check
from benchmarks.scale import data
from benchmarks.scale.live import Site, installed, seconds_until, started, wall_seconds
from tests.drills.cluster import LABELPOND, Embedded

PAGE_POLLS_EVERY = 0.7
ABOUT_TWO_SECONDS = 2.2


@dataclass(frozen=True)
class Work:
    title: str
    preset: str
    dataset: int
    command: list[str | Path]


def works(site: Site) -> list[Work]:
    photos, scans = list(data.photos(3000, test_share=0.8)), list(data.scans(8))
    root = data.as_folder(photos, site.cluster.folder / "photos")
    annotate = ["annotate", root, "--train", root / "train.csv", "--test", root / "test.csv"]
    segment = ["segment", data.as_folder(scans, site.cluster.folder / "scans")]
    return [
        Work("Photos", "patsi-hsv", site.dataset(photos), annotate),
        Work("Scans", "tumour", site.dataset(scans), segment),
    ]


def on_command_line(site: Site, work: Work) -> None:
    out = site.cluster.folder / f"{work.title}-results"
    ended = site.cluster.call(LABELPOND, *work.command, "--preset", work.preset, "--out", out)
    assert not ended.returncode, ended.stderr


def in_browser(site: Site, work: Work, session: str) -> None:
    path = f"/runs/{site.owner.run(work.dataset, work.preset)}"
    job = f"/jobs/{site.owner.call('GET', path)['job']['id']}"
    seconds_until(lambda: site.owner.call("GET", job)["state"] == "done", PAGE_POLLS_EVERY)
    site.page(session, f"{path}/")


def launched(site: Site, work: Work) -> int:
    """The job of a new run, once it reports progress."""
    body = {"preset": work.preset}
    job = site.owner.call("POST", f"/datasets/{work.dataset}/runs", body)["job"]["id"]
    progress = f"SELECT 1 FROM jobs_task WHERE job_id = {job} AND phase > 0 AND progress > 0"
    seconds_until(lambda: site.cluster.query(progress))
    return job


def latencies(site: Site, work: Work) -> Iterator[Check]:
    starting, stopping = [], []
    for after in (0.1, 0.3, 0.5):
        site.forget_vectors()
        began = time.monotonic()
        job = launched(site, work)
        starting.append(time.monotonic() - began)
        time.sleep(after)
        stopping.append(seconds_to_stop(site, job))
    seconds = {"launch to first progress": starting[0], "cancel to stop": max(stopping)}
    for name, taken in seconds.items():
        yield Check(
            f"{work.title}: {name}", f"{taken:.1f} s", "about 2 s", taken <= ABOUT_TWO_SECONDS
        )


def seconds_to_stop(site: Site, job: int) -> float:
    def attempts() -> list[Path]:
        return list(site.cluster.home.glob(f"work/{job}/attempt-*"))

    asking = wall_seconds(site.owner.call, "POST", f"/jobs/{job}/cancel")
    stopping = seconds_until(lambda: not attempts())
    assert site.owner.call("GET", f"/jobs/{job}")["state"] == "cancelled"
    return asking + stopping


def against_command_line(site: Site, work: Work, session: str) -> Check:
    site.forget_vectors()
    browser = wall_seconds(in_browser, site, work, session)
    site.forget_vectors()
    command = wall_seconds(on_command_line, site, work)
    measured = f"{browser / command:.2f} times ({browser:.1f} s against {command:.1f} s)"
    name = f"{work.title}: browser against command line"
    return Check(name, measured, "≤ 1.2 times", browser <= 1.2 * command)


def run() -> Iterator[Check]:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with installed(Embedded) as cluster, started(cluster) as site:
        session = site.sign_in("owner")["owner"]
        for work in works(site):
            yield from latencies(site, work)
            yield against_command_line(site, work, session)
