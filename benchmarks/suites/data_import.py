"""Uploading and importing, against a real `labelpond serve` on SQLite, through the API.

The large upload is a stored ZIP64 of padded photos. Memory is the highest resident size that any
web process reached. Import times are the CPU seconds of all the server's processes, from the first
byte to the finished version, so they include unpacking, the labels, the duplicate search and the
database. The 5,000 and 50,000 photos are synthetic, 192 by 128 and all different; the 500-pixel
ones are VOC's, each made distinct by trailing bytes.
"""

import hashlib
import io
import os
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import Check, cpu_seconds, peak_bytes, real_data
from benchmarks.scale.data import Files
from benchmarks.scale.live import Site, installed, seconds_until, started, wall_seconds
from tests.drills.cluster import Embedded

CHUNK_BYTES = 32 << 20
LAST_IMPORT = """
    SELECT state, checksum, (SELECT COUNT(*) FROM datasets_photo WHERE imported_id = i.id)
    FROM datasets_import i JOIN jobs_job j ON j.id = job_id ORDER BY i.id DESC LIMIT 1
"""


def upload(site: Site, stream: Path, sizes: dict[str, int]) -> None:
    """`stream` holds the named files, one after another."""
    files = [{"path": path, "size": size, "modified": 0} for path, size in sizes.items()]
    body = {"files": files, "choices": {"preview": False}}
    state = site.owner.call("POST", f"/projects/{site.project}/uploads", body)
    with stream.open("rb") as file:
        while state["import_id"] is None:
            place = f"/uploads/{state['id']}?offset={file.seek(state['received'])}"
            state = site.owner.call("PUT", place, file.read(CHUNK_BYTES))


def finished_import(site: Site) -> tuple[str, int]:
    """Its checksum and number of photos. Asking the server instead would add to its CPU time."""
    seconds_until(lambda: site.cluster.query(LAST_IMPORT)[0][0] == "done", every=0.5)
    return site.cluster.query(LAST_IMPORT)[0][1:]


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
    stream = site.cluster.folder / "stream"
    with stream.open("wb") as file:
        sizes = {path: file.write(content) for path, content in labelled(photos)}
    before = site.cpu_seconds()
    upload(site, stream, sizes)
    assert finished_import(site)[1] == len(sizes) - 1
    return site.cpu_seconds() - before


def large_upload(site: Site) -> Iterator[Check]:
    archive, padding = site.cluster.folder / "large.zip", os.urandom(25 * 10**6)
    with zipfile.ZipFile(archive, "w") as zipped:
        for path, content in labelled(drawn(seed) + padding for seed in range(200)):
            zipped.writestr(path, content)
    with archive.open("rb") as file:
        expected, size = hashlib.file_digest(file, "sha256").hexdigest(), file.tell()
    speed = size / 1e6 / wall_seconds(upload, site, archive, {archive.name: size})
    archive.unlink()
    is_intact = finished_import(site) == (expected, 200)
    memory = max(peak_bytes(web.pid) for web in site.cluster.descendants("gunicorn")) / 1e6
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
    with installed(Embedded) as cluster, started(cluster) as site:
        seconds_to_import(site, map(drawn, range(100_000, 101_000)))  # warms the workers
        yield from large_upload(site)
        yield against_decoding(site)
        yield growth(site)
