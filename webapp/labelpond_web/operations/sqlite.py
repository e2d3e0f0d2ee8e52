"""What SQLite asks of an installation: one machine, a local disk, and a sound file."""

import socket
from contextlib import suppress
from pathlib import Path

import psutil
from django.db import DatabaseError, connection

from labelpond.errors import InputError
from labelpond_web.operations import marks

NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "afs", "ceph", "lustre", "gpfs"),
    *("beegfs", "panfs", "fuse.sshfs", "fuse.glusterfs", "fuse.ceph-fuse", "fuse.rclone"),
}
WAY_OUT = "To share the work between machines, move to PostgreSQL with a backup and a restore."


def check_local_disk() -> None:
    """Refuse a database on a network disk, where its write-ahead log would corrupt it."""
    if kind := _network_file_system():
        raise InputError(
            f"The SQLite database is on a network file system ({kind}), where it is not safe. "
            f"Put LABELPOND_HOME on a local disk. {WAY_OUT}"
        )


def check_servers_machine() -> None:
    """Refuse a database that a server on another machine uses, however it is mounted here."""
    server = marks.read(marks.HOST)
    if connection.vendor == "sqlite" and server not in (None, socket.gethostname()):
        raise InputError(
            f"The SQLite database belongs to the server on {server}, and is not safe to use over "
            f"a network. {WAY_OUT}"
        )


def check_for_command() -> None:
    """Let the server's own machine through, so that a backup can take the data off such a disk."""
    if _network_file_system():
        check_servers_machine()


def is_whole() -> bool:
    """Return whether SQLite finds its file sound. Other databases look after themselves."""
    if connection.vendor != "sqlite":
        return True
    with connection.cursor() as cursor, suppress(DatabaseError):
        cursor.execute("PRAGMA quick_check")
        return cursor.fetchall() == [("ok",)]
    return False


def _network_file_system() -> str | None:
    if connection.vendor != "sqlite":
        return None
    file = Path(connection.settings_dict["NAME"]).resolve()
    # Of two mounts at one place, the later hides the earlier.
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = next((kinds[folder] for folder in file.parents if folder in kinds), None)
    return kind if kind in NETWORK_FILE_SYSTEMS else None
