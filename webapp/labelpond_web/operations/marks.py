"""Small files in LABELPOND_HOME, in which a command leaves facts for later ones."""

from django.conf import settings

from labelpond_web.jobs import disk

INSTALLATION = "installation-id"
ADDRESS = "address"  # where the server last listened
HOST = "server-host"  # the machine that it ran on
RESTORING = "unfinished-restore"


def read(name: str) -> str | None:
    path = settings.HOME / name
    return path.read_text("utf-8").strip() if path.exists() else None


def write(name: str, text: str) -> None:
    if read(name) != text:  # so that a server still starts on a full disk
        draft = settings.HOME / f"{name}.draft"
        draft.write_text(text, "utf-8")
        disk.sync([draft])
        draft.replace(settings.HOME / name)
        disk.sync([settings.HOME])


def remove(name: str) -> None:
    (settings.HOME / name).unlink(missing_ok=True)
    disk.sync([settings.HOME])
