"""How much input is accepted. Each limit is set above what users really bring."""

import os
from dataclasses import dataclass, fields

from labelpond.errors import InputError


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 100 * 10**9
    expansion: int = 200  # an archive's unpacked size over its own
    files: int = 2_000_000  # in one archive
    pixels: int = 2**28  # in one photo
    voxels: int = 2**31  # in one file
    table_bytes: int = 10**9
    concepts: int = 50_000

    def check(self, name: str, amount: float, found: str) -> None:
        """Refuse an amount past the named limit. `found` starts the message."""
        limit = getattr(self, name)
        if amount > limit:
            raise InputError(f"{found}; the limit is {limit:,} ({_variable(name)}).")


def limits() -> Limits:
    """Return the defaults, changed by `LABELPOND_MAX_*` variables."""
    given = {field.name: os.environ.get(_variable(field.name)) for field in fields(Limits)}
    return Limits(**{name: _whole_number(name, text) for name, text in given.items() if text})


def _variable(name: str) -> str:
    return f"LABELPOND_MAX_{name.upper()}"


def _whole_number(name: str, text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise InputError(f"{_variable(name)} must be a positive whole number, not {text!r}.")
    return int(text)
