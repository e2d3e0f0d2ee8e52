"""Small files in LABELPOND_HOME, in which a server leaves facts for later commands."""

from django.conf import settings

DATABASE, ADDRESS = "database-name", "address"


def read(name: str) -> str | None:
    path = settings.HOME / name
    return path.read_text("utf-8") if path.exists() else None


def write(name: str, text: str) -> None:
    if read(name) != text:  # so that a server still starts on a full disk
        draft = settings.HOME / f"{name}.draft"
        draft.write_text(text, "utf-8")
        draft.replace(settings.HOME / name)
