"""The time from one screen's answers to the next screen, in CPU time on one thread.

The vectors are made up, and one photo in a hundred has the concept. Each step fits the classifier,
chooses the screen, estimates precision and recall, and judges whether teaching has settled. The
site's figure adds saving the answers and rendering the page, on SQLite. Chromium's is in wall
time, from Enter until the next screen has loaded with all its pictures.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import Check
from benchmarks.scale.growth import in_installation
from benchmarks.simulated_user import made_up_pool, teach
from labelpond.annotation.teaching.lesson import Lesson

SCREENS = 12


def run() -> Iterator[Check]:
    for count in (100_000, 1_000_000):
        with threadpool_limits(1):
            yield Check(f"The engine, {count:,} photos", _figures(list(_engine_seconds(count))))
    with TemporaryDirectory() as home:
        timed = "benchmarks.scale.teaching:screen_seconds"
        seconds, wall, cpu = in_installation(Path(home), timed, 100_000, SCREENS)
    yield Check("The site, 100,000 photos", _figures(seconds), "300 ms", max(seconds) <= 0.3)
    yield Check("In Chromium, 100,000 photos", _figures(wall), "300 ms", median(wall) <= 0.3)
    yield Check("The same in CPU time, of the server and the browser", _figures(cpu))


def _engine_seconds(count: int) -> Iterator[float]:
    pool, truth = made_up_pool(count)
    lesson = Lesson(pool, pool[np.arange(2000)])
    for _ in range(SCREENS):
        started = time.process_time()
        lesson = teach(lesson, truth, screens=1, sample=4, seed=0)
        _ = lesson.estimates(), lesson.has_settled
        yield time.process_time() - started


def _figures(seconds: list[float]) -> str:
    return f"{1000 * median(seconds):.0f} ms; the slowest of {SCREENS} {1000 * max(seconds):.0f} ms"
