"""Two workers against one on PostgreSQL and Redis, in wall time.

Each worker is `labelpond worker` with one slot, pinned to a core of its own. On a two-core machine
the database, Redis and the web server share those cores. The scans are 12 of BraTS's FLAIR scans
with `tumour`. The photos are 4,096 crops of Corel-5k's with no cached vector, tagged by a `classic`
model that was fitted on 300 others. Times are the job's own, from launch to end.
"""

import os
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.harness import Check
from benchmarks.scale import data
from benchmarks.scale.live import Site, installed, seconds_until, started
from tests.drills.cluster import Team

WORKERS = ("worker 1", "worker 2")


def seconds_of(site: Site, launch: Callable[[], dict]) -> float:
    site.forget_vectors()
    job = launch()["job"]["id"]
    ending = f"SELECT state, finished - created FROM jobs_job WHERE id = {job} AND finished NOTNULL"
    seconds_until(lambda: site.cluster.query(ending), every=1)
    [(state, taken)] = site.cluster.query(ending)
    assert state == "done"
    return taken.total_seconds()


def launchers(site: Site) -> dict[str, Callable[[], dict]]:
    """Small runs of both kinds come first, so that no timed one pays for loading code."""
    post = partial(site.owner.call, "POST")
    fitted = site.owner.run(site.dataset(data.photos(300, seed=1)), "classic")
    segmented = site.owner.run(site.dataset(data.scans(2, step=2)), "tumour")
    photos, scans = site.dataset(data.photos(4096)), site.dataset(data.scans(12))
    for run_id in (fitted, segmented):
        site.owner.finished(f"/runs/{run_id}")
    return {
        "Photos": partial(post, f"/runs/{fitted}/apply", {"dataset_id": photos}),
        "Scans": partial(post, f"/datasets/{scans}/runs", {"preset": "tumour"}),
    }


def run() -> Iterator[Check]:
    with installed(Team) as cluster:
        for name, core in zip(WORKERS, sorted(os.sched_getaffinity(0)), strict=False):
            cluster.commands[name] = ["taskset", "--cpu-list", str(core), *cluster.commands[name]]
        with started(cluster) as site:
            launches = launchers(site)
            two = {title: seconds_of(site, launch) for title, launch in launches.items()}
            cluster.kill(WORKERS[1])
            for title, launch in launches.items():
                one = seconds_of(site, launch)
                gain, name = one / two[title], f"{title}: two one-core workers against one"
                measured = f"{gain:.2f} times faster ({two[title]:.1f} s against {one:.1f} s)"
                yield Check(name, measured, "≥ 1.8 times", gain >= 1.8)
