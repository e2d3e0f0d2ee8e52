"""Our own filters beside the libraries', on every call made while `trained` segments a BraTS case.

The calls are recorded, and then replayed with each implementation on one thread. The peer is
scikit-image for `reconstruction`, and otherwise SciPy.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from scipy import ndimage
from skimage import morphology
from threadpoolctl import threadpool_limits

from benchmarks.harness import Check, cpu_seconds, real_data
from labelpond.progress import unreported
from labelpond.segmentation import filters
from labelpond.segmentation.methods.trained.method import Trained
from labelpond.segmentation.preparation import prepare
from labelpond.segmentation.reading import find_cases, load_case
from labelpond.segmentation.run import train

PEERS: dict[str, Callable] = {
    "blur": lambda data, sigma_mm, spacing_mm: ndimage.gaussian_filter(
        data, sigma_mm / spacing_mm, output=np.float32, mode="constant"
    ),
    "read_at": lambda maps, points: [
        ndimage.map_coordinates(data, points.T, np.float32, order=1, mode="nearest")
        for data in maps
    ],
    "reconstruction": lambda levels, seeds: morphology.reconstruction(
        np.where(seeds, levels, levels.min()),
        levels,
        footprint=ndimage.generate_binary_structure(3, 1),
    ),
}


def run() -> Iterator[Check]:
    cases = find_cases(real_data("brats"))[0]
    with threadpool_limits(1):
        model, case = train(cases[4:5], Trained()).model, prepare(load_case(cases[6]).scans)
        calls = recorded(lambda: model.segment(case, 0, unreported))
        whole = cpu_seconds(lambda: model.segment(case, 0, unreported), 1)
        yield Check("The whole case", f"{whole:.1f} CPU seconds")
        for name, theirs in PEERS.items():
            ours_s, theirs_s = (
                replay(one, calls[name]) for one in (getattr(filters, name), theirs)
            )
            measured = f"{ours_s:.2f} s; the peer {theirs_s:.2f} s"
            saves = theirs_s - ours_s > 0.05 * whole
            yield Check(
                f"`{name}`, {len(calls[name])} calls", measured, "saves 5% of a case", saves
            )


def recorded(work: Callable[[], object]) -> dict[str, list[tuple]]:
    calls = defaultdict(list)
    modules = [one for name, one in sys.modules.items() if name.startswith(filters.__package__)]
    with ExitStack() as stack:
        for name in PEERS:
            ours = getattr(filters, name)

            def recording(*arguments, name=name, ours=ours):
                calls[name].append(arguments)
                return ours(*arguments)

            for module in modules:
                if getattr(module, name, None) is ours:
                    stack.enter_context(patch.object(module, name, recording))
        work()
    return calls


def replay(function: Callable, calls: list[tuple]) -> float:
    def work() -> None:
        for arguments in calls:
            function(*arguments)

    return cpu_seconds(work, 2)
