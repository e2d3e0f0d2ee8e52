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
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import Request

from benchmarks.harness import Check, real_data
from benchmarks.suites.data_import import Site, serving
from labelpond.home import home_folder

PHOTOS = 10
BOUNDARY = "labelpond-benchmark-boundary"


def run() -> Iterator[Check]:
    with TemporaryDirectory() as name, serving(Path(name)) as site:
        _fit(site)
        photos = sorted(real_data("voc100").rglob("*.jpg"))[:PHOTOS]
        (cold, _), *warm = (_drop(site, photo) for photo in photos)
    seconds, cpu = map(median, zip(*warm, strict=True))
    measured = f"{seconds:.2f} s ({cpu:.2f} s of CPU); the first photo {cold:.1f} s"
    yield Check("One dropped photo, `best`, model warm", measured, "about 1 s", seconds <= 1.2)


def _fit(site: Site) -> None:
    # What the other suites have described need not be described again.
    for made, wanted in (("vectors", "dataset-vectors"), ("weights", "weights")):
        if (home_folder() / made).exists():
            shutil.copytree(home_folder() / made, site.home / wanted, dirs_exist_ok=True)
    archive = Path(shutil.make_archive(site.home.with_name("corel"), "tar", real_data("corel5k")))
    site.upload(archive, [(archive.name, archive.stat().st_size, 0)])
    site.finished_import()
    page = site.ask(
        "POST", "/datasets/1/launch/", urlencode({"preset": "best", "seed": 0}).encode()
    )
    _wait(site, re.findall(r'hx-get="(/jobs/\d+/)"', page.decode())[0], every=1)


def _drop(site: Site, photo: Path) -> tuple[float, float]:
    token = next(cookie.value for cookie in site.cookies if cookie.name == "csrftoken")
    headers = {"X-CSRFToken": token, "Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
    part = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="photo"; filename="a.jpg"\r\n\r\n'
    body = part.encode() + photo.read_bytes() + f"\r\n--{BOUNDARY}--\r\n".encode()
    cpu, started = site.cpu_seconds(), time.monotonic()
    response = site.opener.open(Request(f"{site.address}/runs/1/try/", body, headers))
    page = response.read().decode()
    if waiting := re.search(r"/jobs/\d+/await/", page):
        _wait(site, waiting[0], every=0.1)
        page = site.opener.open(response.url).read().decode()
    assert "Nearest training photos" in page
    return time.monotonic() - started, site.cpu_seconds() - cpu


def _wait(site: Site, path: str, every: float) -> None:
    while "HX-Refresh" not in site.opener.open(site.address + path).headers:
        time.sleep(every)
