"""Twenty reviewers at once, on real deployments, while one run after another is under way.

Each has the same 25 photos. With no pause, they open an item's page, save a tag of their own,
follow the redirect to the next item, and comment on the photo. No request is tried twice.
Afterwards the database must hold exactly what they sent.
"""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from benchmarks.harness import Check
from benchmarks.scale import data
from benchmarks.scale.live import Site, installed, started
from tests.drills.cluster import Embedded, Team

REVIEWERS = [f"reviewer{number}" for number in range(20)]
ITEMS = 25
QUEUE = """
    SELECT v.id, photo_id FROM reviews_verdict v JOIN reviews_item i ON i.id = item_id
    JOIN auth_user u ON u.id = reviewer_id WHERE username = '{}' ORDER BY i.id
"""


def review(site: Site, run_id: int, name: str, session: str) -> list[float | None]:
    """Each request's seconds, or None for an error."""
    seconds: list[float | None] = []
    for verdict, photo in site.cluster.query(QUEUE.format(name)):
        for path, form in (
            (f"/verdicts/{verdict}/", None),
            (f"/verdicts/{verdict}/", {"added": f"said {verdict}"}),
            (f"/runs/{run_id}/comments/?photo={photo}", {"text": f"said {verdict}"}),
        ):
            began = time.monotonic()
            try:
                site.page(session, path, form)
                seconds.append(time.monotonic() - began)
            except OSError:
                seconds.append(None)
    return seconds


def lost_writes(site: Site) -> int:
    verdicts = site.cluster.query("SELECT id, CAST(tags AS TEXT) FROM reviews_verdict")
    comments = [text for (text,) in site.cluster.query("SELECT text FROM reviews_comment")]
    assert len(verdicts) == len(REVIEWERS) * ITEMS
    return sum(
        (json.loads(tags) != [f"said {pk}"]) + (comments.count(f"said {pk}") != 1)
        for pk, tags in verdicts
    )


def checks(site: Site, database: str) -> Iterator[Check]:
    dataset, sessions = site.dataset(data.photos(500)), site.sign_in(*REVIEWERS)
    reviewed = site.owner.finished(f"/runs/{site.owner.run(dataset, 'patsi-cedd')}")["id"]
    site.owner.call("POST", f"/runs/{reviewed}/reviews", {"size": ITEMS, "reviewers": REVIEWERS})
    with ThreadPoolExecutor(len(REVIEWERS)) as threads:
        work = partial(threads.submit, review, site, reviewed)
        reviewing, runs = [work(*each) for each in sessions.items()], 0
        while not all(each.done() for each in reviewing):
            site.owner.finished(f"/runs/{site.owner.run(dataset, 'patsi-cedd')}")
            runs += 1
    seconds = [taken for each in reviewing for taken in each.result()]
    errors, lost = seconds.count(None), lost_writes(site)
    measured = f"{errors} in {len(seconds):,} requests, during {runs} runs"
    yield Check(f"{database}: errors", measured, "none", not errors)
    yield Check(
        f"{database}: lost writes", f"{lost} of {2 * len(seconds) // 3:,}", "none", not lost
    )
    median, slowest = np.percentile([taken for taken in seconds if taken], [50, 100])
    yield Check(f"{database}: waits", f"median {median:.2f} s, longest {slowest:.1f} s")


def run() -> Iterator[Check]:
    for database, deployment in {"SQLite": Embedded, "PostgreSQL": Team}.items():
        with installed(deployment) as cluster, started(cluster) as site:
            yield from checks(site, database)
