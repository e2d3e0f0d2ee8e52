"""One dropped photo, against a real `labelpond serve` whose `best` run has learned Corel-5k.

The time runs from sending a photo of voc100 to holding the page with its tags and neighbours. The
client asks whether it is ready every 100 ms, as the page does. The figures are medians of nine
photos, after one that warms the model. CPU time covers all of the server's processes.
"""

import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import Check, real_data
from benchmarks.scale.live import Site, installed, seconds_until, started
from labelpond.home import home_folder
from tests.drills.cluster import Embedded

PHOTOS = 10
BOUNDARY = "labelpond-benchmark-boundary"
FITTING_SECONDS = 3600


def run() -> Iterator[Check]:
    with installed(Embedded) as cluster, started(cluster) as site:
        session, run_id = site.sign_in("owner")["owner"], _fit(site)
        photos = sorted(real_data("voc100").rglob("*.jpg"))[:PHOTOS]
        (cold, _), *warm = (_drop(site, session, run_id, photo) for photo in photos)
    seconds, cpu = map(median, zip(*warm, strict=True))
    measured = f"{seconds:.2f} s ({cpu:.2f} s of CPU); the first photo {cold:.1f} s"
    yield Check("One dropped photo, `best`, model warm", measured, "about 1 s", seconds <= 1.2)


def _fit(site: Site) -> int:
    archive = shutil.make_archive(site.cluster.folder / "corel", "tar", real_data("corel5k"))
    dataset = site.owner.dataset(site.project, Path(archive))
    # What other suites have described need not be again. Any sooner, the server would prune it.
    for made, wanted in (("vectors", "dataset-vectors"), ("weights", "weights")):
        if (home_folder() / made).exists():
            shutil.copytree(home_folder() / made, site.cluster.home / wanted, dirs_exist_ok=True)
    run_id = site.owner.run(dataset, "best")
    done = f"SELECT 1 FROM runs_run r JOIN jobs_job j ON j.id = job_id WHERE r.id = {run_id}"
    seconds_until(lambda: site.cluster.query(f"{done} AND state = 'done'"), 1, FITTING_SECONDS)
    return run_id


def _drop(site: Site, session: str, run_id: int, photo: Path) -> tuple[float, float]:
    part = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="photo"; filename="a.jpg"\r\n\r\n'
    body = part.encode() + photo.read_bytes() + f"\r\n--{BOUNDARY}--\r\n".encode()
    cpu, began = site.cpu_seconds(), time.monotonic()
    kind = f"multipart/form-data; boundary={BOUNDARY}"
    response = site.request(session, f"/runs/{run_id}/try/", body, kind)
    page = response.read().decode()
    if waiting := re.search(r"/jobs/\d+/await/", page):
        seconds_until(lambda: "HX-Refresh" in site.request(session, waiting[0]).headers, every=0.1)
        page = site.page(session, response.url)
    assert "Nearest training photos" in page
    return time.monotonic() - began, site.cpu_seconds() - cpu
