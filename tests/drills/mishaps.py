"""Faults of an administrator's: the wrong database, and backups that are damaged or killed."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.drills.cluster import LABELPOND, Embedded


def prepare(drill):
    """Make a backup, and from it another installation whose database knows the same files."""
    folder = drill.cluster.folder
    assert drill.cluster.call(LABELPOND, "backup", folder / "first-backup").returncode == 0
    other = Embedded(folder / "other")
    with other.log:
        assert other.call(LABELPOND, "restore", folder / "first-backup").returncode == 0


def start_on_a_foreign_database(drill):
    command = drill.random.choice(["serve --port 0", "worker", "audit --remove-orphans"])
    url = f"sqlite:///{drill.cluster.folder / 'other/home/labelpond.sqlite3'}"
    result = drill.cluster.call(LABELPOND, *command.split(), DATABASE_URL=url)
    assert "belong to another database" in result.stderr, result.stderr


def restore_a_damaged_backup(drill):
    with _spare(drill) as spare:
        backup = spare.folder / "backup"
        shutil.copytree(drill.cluster.folder / "first-backup", backup, copy_function=os.link)
        files = backup.glob(drill.random.choice(["manifest.json", "tables/*", "content/*"]))
        victim = drill.random.choice(sorted(files))
        whole = victim.read_bytes()
        victim.unlink()
        last_line_end = whole.rfind(b"\n", 0, -1) + 1
        victim.write_bytes(whole[: drill.random.choice([len(whole) // 2, last_line_end, 0])])
        result = spare.call(LABELPOND, "restore", backup)
        assert result.returncode == 1
        assert result.stderr.startswith("Error: Damaged backup"), result.stderr


def kill_a_backup_and_a_restore(drill):
    with _spare(drill) as spare:
        backup, written = spare.folder / "backups" / "backup", set(drill.comments)
        _kill_and_repeat(drill, drill.cluster, "backup", backup, begun=backup.parent, within=0.5)
        assert [path.name for path in backup.parent.iterdir()] == ["backup"]
        _kill_and_repeat(drill, spare, "restore", backup, spare.home / "unfinished-restore", 3)
        assert {text for (text,) in spare.query("SELECT text FROM reviews_comment")} >= written
        audit = spare.call(LABELPOND, "audit")
        assert audit.returncode == 0, audit.stdout + audit.stderr


def _kill_and_repeat(drill, cluster, command, backup, begun, within):
    """Kill the command up to `within` seconds after it has made the path `begun`."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": cluster.log}
    process = subprocess.Popen([LABELPOND, command, backup], env=cluster.variables, **quiet)
    while not begun.exists() and process.poll() is None:
        time.sleep(0.01)
    time.sleep(drill.random.uniform(0, within))
    process.kill()
    if process.wait():
        again = cluster.call(LABELPOND, command, backup)
        had_finished = "is not empty" in again.stderr or "is in use" in again.stderr
        assert again.returncode == 0 or had_finished, again.stdout + again.stderr


@contextmanager
def _spare(drill):
    """Yield an installation that has never been started."""
    with tempfile.TemporaryDirectory(dir=drill.cluster.folder) as folder:
        spare = Embedded(Path(folder))
        with spare.log:
            yield spare


MISHAPS = [start_on_a_foreign_database, restore_a_damaged_backup, kill_a_backup_and_a_restore]
