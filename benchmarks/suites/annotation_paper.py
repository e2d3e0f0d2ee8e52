"""The paper's five runs on Corel-5k, from the photo files, with no vector cached.

One process makes them in turn, as a notebook would, pinned to two cores and then to one (Linux
only). Times are by the clock and include start-up. Memory is the
peak sum of resident memory over that process and its workers, sampled five times per second.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from benchmarks import corel
from benchmarks.harness import Check
from labelpond.annotation.labels import Split
from labelpond.annotation.metrics import evaluate
from labelpond.annotation.presets import PAPER_RUNS, PRESETS
from labelpond.annotation.run import annotate


def run() -> Iterator[Check]:
    cores = sorted(os.sched_getaffinity(0))
    two, peak, results = _measure(cores[:2])
    for preset, figures in results.items():
        yield Check(f"`{preset}`", figures)
    yield Check("Peak memory, two cores", f"{peak / 1e9:.2f} GB", "under 2 GB", peak < 2e9)
    one = _measure(cores[:1])[0]
    measured = f"{two:.0f} s against {one:.0f} s: {one / two:.2f} times as fast"
    yield Check("Two cores against one", measured, "1.7 times", one >= 1.7 * two)


def _measure(cores: list[int]) -> tuple[float, int, dict[str, str]]:
    inherited = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key}
    command = ["taskset", "--cpu-list", ",".join(map(str, cores)), sys.executable, "-m", __name__]
    with tempfile.TemporaryDirectory() as home:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, env=inherited | {"LABELPOND_HOME": home})
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.2)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return time.perf_counter() - started, peak, json.loads(Path(home, "figures").read_text())


def _figures(preset: str) -> str:
    outcome, labels = annotate(corel.collection(), PRESETS[preset]), corel.collection().labels
    answers = replace(outcome.prediction, scores=outcome.prediction.decided.astype("float32"))
    yes_no = evaluate(answers, labels.take(labels.rows(Split.TEST))).overall["map"]
    overall = outcome.evaluation.overall
    return f"mAP {overall['map']:.3f} (as yes or no {yes_no:.3f}), macro F {overall['f_macro']:.3f}"


if __name__ == "__main__":
    figures = {preset: _figures(preset) for preset in PAPER_RUNS}
    Path(os.environ["LABELPOND_HOME"], "figures").write_text(json.dumps(figures))
