"""What each command costs before it has anything to do, in CPU seconds of it and its children.

The smallest jobs are 40 crops of Corel-5k's, and one BraTS FLAIR scan thinned to 3 mm. A job's
first run is timed twice: after `labelpond.precompile`, which `make` and the Docker image run while
installing, and with an empty numba cache, as after a plain `pip install`.
"""

import resource
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.harness import Check
from benchmarks.scale import data
from benchmarks.scale.live import installed
from labelpond_web.cli import COMMANDS
from tests.drills.cluster import LABELPOND, Embedded


def seconds_of(cluster: Embedded, *arguments: str | Path, program: str | Path = LABELPOND) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    ended = cluster.call(program, *arguments)
    assert not ended.returncode, ended.stderr
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def engine_jobs(folder: Path) -> dict[str, list[str | Path]]:
    photos = data.as_folder(data.photos(40), folder / "photos")
    scans = data.as_folder(data.scans(1, step=3), folder / "scans")
    annotate = ["annotate", photos, "--train", photos / "train.csv", "--test", photos / "test.csv"]
    return {
        "inspect": ["inspect", photos],
        "describe": ["describe", photos, "--descriptor", "cedd", "--out", folder / "cedd.npz"],
        "annotate --preset patsi-cedd": [
            *annotate,
            "--preset",
            "patsi-cedd",
            "--out",
            folder / "a",
        ],
        "annotate --preset classic": [*annotate, "--preset", "classic", "--out", folder / "b"],
        "segment": ["segment", scans, "--out", folder / "c"],
    }


def run() -> Iterator[Check]:
    with installed(Embedded) as cluster:
        folder = cluster.folder
        for command in ("", *COMMANDS):
            arguments = f"{command} --help".split()
            seconds = min(seconds_of(cluster, *arguments) for _ in range(2))
            yield Check(f"`labelpond {' '.join(arguments)}`", f"{seconds:.2f} s")
        with cluster:  # makes the database
            cluster.make_owner()
        for job in (["audit"], ["reset-password", "owner"], ["backup", folder / "copy"]):
            yield Check(f"`labelpond {job[0]}`, no data", f"{seconds_of(cluster, *job):.2f} s")
        cluster.variables["LABELPOND_HOME"] = str(folder / "restored")
        restoring = seconds_of(cluster, "restore", folder / "copy")
        yield Check("`labelpond restore`, no data", f"{restoring:.2f} s")
        cluster.variables["NUMBA_CACHE_DIR"] = str(compiled := folder / "compiled")
        seconds = seconds_of(cluster, "-m", "labelpond.precompile", program=sys.executable)
        yield Check("Compiling while installing", f"{seconds:.1f} s")
        precompiled = compiled.rename(folder / "precompiled")

        def time_afresh(job: list[str | Path]) -> float:
            cluster.variables["LABELPOND_HOME"] = mkdtemp(dir=folder)
            return seconds_of(cluster, *job)

        for name, job in engine_jobs(folder).items():
            unprepared = time_afresh(job)
            shutil.rmtree(compiled, ignore_errors=True)
            shutil.copytree(precompiled, compiled)
            first, later = time_afresh(job), time_afresh(job)
            shutil.rmtree(compiled)
            measured = f"{later:.1f} s; at first {first:.1f}, or {unprepared:.1f} after plain pip"
            title = f"`labelpond {name}`, smallest job"
            yield Check(title, measured, "3 s of compiling", first - later <= 3)
