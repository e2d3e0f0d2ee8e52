"""Uploading and importing, against a real `labelpond serve` on SQLite, through the upload protocol.

The large upload is a stored ZIP64 of padded photos. Memory is the highest resident size that any
web process reached. Import times are the CPU seconds of all the server's processes, from the first
byte to the finished version, so they include unpacking, the labels, the duplicate search and the
database. The 5,000 and 50,000 photos are synthetic, 192 by 128 and all different; the 500-pixel
ones are VOC's, each made distinct by trailing bytes.
"""

import hashlib
import io
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import numpy as np
import psutil
from PIL import Image

from benchmarks.harness import Check, cpu_seconds, real_data

CHUNK_BYTES = 32 << 20
Files = Iterable[tuple[str, bytes]]


class Site:
    def __init__(self, process: psutil.Process, home: Path, setup_link: str) -> None:
        self.process, self.home, self.cookies = process, home, CookieJar()
        self.address = setup_link.partition("/setup/")[0]
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))
        self.opener.open(setup_link).read()
        account = {"username": "owner", "password1": "lily pad 42", "password2": "lily pad 42"}
        self.ask("POST", setup_link.removeprefix(self.address), urlencode(account).encode())

    def ask(self, method: str, path: str, body: bytes, form: bool = True) -> bytes:
        token = next(cookie.value for cookie in self.cookies if cookie.name == "csrftoken")
        headers = {"X-CSRFToken": token} | ({} if form else {"Content-Type": "application/json"})
        return self.opener.open(Request(self.address + path, body, headers, method=method)).read()

    def upload(self, stream: Path, manifest: list[tuple[str, int, int]]) -> None:
        body = json.dumps({"files": manifest, "choices": {"preview": False}}).encode()
        state = json.loads(self.ask("POST", "/projects/1/uploads/", body, form=False))
        with stream.open("rb") as file:
            while not state["page"]:
                file.seek(state["received"])
                place = f"{state['url']}?offset={state['received']}"
                state = json.loads(self.ask("PUT", place, file.read(CHUNK_BYTES), form=False))

    def finished_import(self) -> tuple[str, int]:
        """The last one's checksum and number of photos."""
        query = (
            "SELECT state, checksum, (SELECT COUNT(*) FROM datasets_photo WHERE imported_id=i.id) "
            "FROM datasets_import i JOIN jobs_job j ON j.id = job_id ORDER BY i.id DESC LIMIT 1"
        )
        with closing(sqlite3.connect(self.home / "labelpond.sqlite3")) as database:
            while (row := database.execute(query).fetchone())[0] in ("queued", "running"):
                time.sleep(0.5)
        assert row[0] == "done"
        return row[1:]

    def cpu_seconds(self) -> float:
        return sum(sum(child.cpu_times()[:2]) for child in self.process.children(recursive=True))

    def web_megabytes(self) -> float:
        web = (p for p in self.process.children(recursive=True) if "gunicorn" in str(p.cmdline()))
        statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in web)
        return (
            max(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) for status in statuses) * 1024 / 1e6
        )


@contextmanager
def serving(folder: Path) -> Iterator[Site]:
    log, home = folder / "serve.log", folder / "home"
    inherited = {k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "REDIS_URL")}
    command = [Path(sys.executable).with_name("labelpond"), "serve", "--port", "0", "--slots", "1"]
    with log.open("w") as output:
        process = subprocess.Popen(command, env=inherited | {"LABELPOND_HOME": home}, stdout=output)
    try:
        while not (link := re.search(r"http://\S+/setup/\S+/", log.read_text())):
            assert process.poll() is None
            time.sleep(0.2)
        yield Site(psutil.Process(process.pid), home, link[0])
    finally:
        process.send_signal(signal.SIGINT)
        process.wait()


def drawn(seed: int) -> bytes:
    cells = np.random.default_rng(seed).integers(0, 256, (8, 12, 3), np.uint8)
    content = io.BytesIO()
    Image.fromarray(cells).resize((192, 128), Image.Resampling.BILINEAR).save(content, "JPEG")
    return content.getvalue()


def labelled(photos: Iterable[bytes]) -> Files:
    rows = ["image,labels"]
    for number, photo in enumerate(photos):
        rows.append(f'{number:06}.jpg,"tag{number % 7},word{number % 250}"')
        yield f"photos/{number:06}.jpg", photo
    yield "labels.csv", "\n".join(rows).encode()


def seconds_to_import(site: Site, photos: Iterable[bytes]) -> float:
    """As a dropped folder."""
    stream = site.home.with_name("stream")
    with stream.open("wb") as file:
        manifest = [(path, file.write(content), 0) for path, content in labelled(photos)]
    before = site.cpu_seconds()
    site.upload(stream, manifest)
    assert site.finished_import()[1] == len(manifest) - 1
    return site.cpu_seconds() - before


def large_upload(site: Site) -> Iterator[Check]:
    archive, padding = site.home.with_name("large.zip"), os.urandom(25 * 10**6)
    with zipfile.ZipFile(archive, "w") as zipped:
        for path, content in labelled(drawn(seed) + padding for seed in range(200)):
            zipped.writestr(path, content)
    with archive.open("rb") as file:
        expected, size = hashlib.file_digest(file, "sha256").hexdigest(), file.tell()
    started = time.monotonic()
    site.upload(archive, [(archive.name, size, 0)])
    speed = size / 1e6 / (time.monotonic() - started)
    archive.unlink()
    is_intact, memory = site.finished_import() == (expected, 200), site.web_megabytes()
    name = f"A {size / 1e9:.1f} GB upload"
    yield Check(f"{name}: memory of the web process", f"{memory:.0f} MB", "< 300 MB", memory < 300)
    yield Check(f"{name}: checksum after import", ["differs", "same"][is_intact], "same", is_intact)
    yield Check(f"{name}: speed on one machine", f"{speed:.0f} MB/s")


def against_decoding(site: Site) -> Check:
    originals = [path.read_bytes() for path in sorted(real_data("voc100").rglob("*.jpg"))]
    photos = [photo + bytes([copy]) for copy in range(30) for photo in originals]

    def decode() -> None:
        for photo in originals:
            Image.open(io.BytesIO(photo)).load()

    ours = seconds_to_import(site, photos) / len(photos) * 1000
    plain = cpu_seconds(decode) / len(originals) * 1000
    measured = f"{ours:.2f} ms, {ours / plain:.1f} times Pillow's decode ({plain:.2f} ms)"
    return Check(
        "A 500-pixel photo, from upload to version", measured, "≤ 3 times", ours <= 3 * plain
    )


def growth(site: Site) -> Check:
    few = seconds_to_import(site, map(drawn, range(5000)))
    many = seconds_to_import(site, map(drawn, range(5000, 55_000)))
    measured = f"{many / few:.1f} times ({many:.0f} s against {few:.1f} s)"
    return Check("Importing 50,000 photos against 5,000", measured, "≤ 12 times", many <= 12 * few)


def run() -> Iterator[Check]:
    with TemporaryDirectory() as folder, serving(Path(folder)) as site:
        seconds_to_import(site, map(drawn, range(100_000, 101_000)))  # warms the workers
        yield from large_upload(site)
        yield against_decoding(site)
        yield growth(site)
