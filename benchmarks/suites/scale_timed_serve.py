"""From the start of `labelpond serve` to a whole sign-in page, in wall time, with two slots.

A new installation also makes its database.
"""

from collections.abc import Iterator
from urllib.request import urlopen

from benchmarks.harness import Check
from benchmarks.scale.live import installed, seconds_until
from tests.drills.cluster import Embedded


def first_page(cluster: Embedded) -> float:
    def answers() -> bool:
        try:
            return b"Sign in" in urlopen(f"{cluster.url}/login/").read()
        except OSError:
            return False

    cluster.start("web")
    try:
        return seconds_until(answers)
    finally:
        cluster.kill("web")


def run() -> Iterator[Check]:
    with installed(Embedded) as cluster:
        for state in ("a new installation", "later starts"):
            yield Check(
                f"`labelpond serve` to its first page, {state}", f"{first_page(cluster):.1f} s"
            )
