"""What every benchmark uses."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Check:
    """One row of a benchmark's table."""

    name: str
    measured: str  # with the peer's figure, where there is one
    target: str = ""
    met: bool | None = None  # None for a figure that is only reported


def real_data(name: str) -> Path:
    if not os.environ.get("LABELPOND_TEST_DATA"):
        raise SystemExit("The benchmarks need real data: set LABELPOND_TEST_DATA.")
    return Path(os.environ["LABELPOND_TEST_DATA"]) / name


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of several timings, so that warming up does not count."""
    timings = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        timings.append(time.process_time() - started)
    return min(timings)


def peak_bytes(process: int | str = "self") -> int:
    """The most resident memory that a process has had. Linux only."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0])
