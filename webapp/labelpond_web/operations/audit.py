"""Checking the stored files against the database."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from django.apps import apps
from django.db.models import Model

from labelpond.files import sha256_of
from labelpond.parallel import chunked
from labelpond.progress import Progress, unreported
from labelpond_web.jobs import store
from labelpond_web.jobs.models import ReleasedFile

OWNERS_SHOWN = 3


@dataclass(frozen=True)
class Audit:
    """What was found, as keys of the store."""

    checked: int
    missing: list[str]
    damaged: list[str]  # the content does not have the hash that names it
    orphaned: list[str]  # the database does not know it

    @property
    def is_clean(self) -> bool:
        return not (self.missing or self.damaged or self.orphaned)

    def lines(self) -> Iterator[str]:
        """Yield a line for each faulty file, with its path and what it belongs to."""
        owners = _owners([*self.missing, *self.damaged])
        faults = {"missing": self.missing, "damaged": self.damaged, "orphaned": self.orphaned}
        for fault, keys in faults.items():
            for key in keys:
                named = "; ".join(list(dict.fromkeys(owners[key]))[:OWNERS_SHOWN])
                yield f"{fault}: {store.path_of(key)}" + (f" ({named})" if named else "")


def audit(*, read_content: bool = True, progress: Progress = unreported) -> Audit:
    """Check every file. The site may be in use: what looks wrong is looked at a second time."""
    stored, referenced = set(store.stored_keys()), store.referenced_keys()
    absent = [key for key in referenced - stored if not store.path_of(key).exists()]
    orphaned = _orphans(stored - referenced)
    present = sorted(stored & referenced) if read_content else []
    damaged = []
    for done, key in enumerate(present, start=1):
        if not is_intact(store.path_of(key)):
            damaged.append(key)
        progress(done / len(present))
    missing, damaged = (sorted(store.referenced_keys(keys)) for keys in (absent, damaged))
    return Audit(len(referenced), missing, damaged, orphaned)


def is_intact(path: Path) -> bool:
    try:
        return path.name.startswith(sha256_of(path))
    except OSError:
        return False


def remove_orphans() -> None:
    orphans = _orphans(set(store.stored_keys()) - store.referenced_keys())
    for keys in chunked(orphans, store.KEYS_PER_QUERY):
        store.remove_unreferenced(keys)


def _orphans(unreferenced: set[str]) -> list[str]:
    """Leave out the files that are on their way in or out, looking in the order that they go."""
    unknown = unreferenced.difference(*map(store.keys_in, store.arrival_notes()))
    unknown -= store.referenced_keys(list(unknown))
    unknown -= set(ReleasedFile.objects.values_list("key", flat=True))
    return sorted(key for key in unknown if store.path_of(key).exists())


def _owners(keys: Collection[str]) -> dict[str, list[str]]:
    owners = defaultdict(list)
    for model in apps.get_models():
        for name in store.content_fields(model):
            for part in chunked(list(keys), store.KEYS_PER_QUERY):
                for row in model._base_manager.filter(**{f"{name}__in": part}):
                    owners[getattr(row, name)].append(_described(row, name))
    return owners


def _described(row: Model, field: str) -> str:
    """Name a row from its project down: project “A”, dataset “B”, photo “c.jpg”: thumbnail."""
    names = row.project_lookup.split("__") if hasattr(row, "project_lookup") else []
    lineage = [reduce(getattr, names[:depth], row) for depth in range(len(names), -1, -1)]
    place = ", ".join(f"{each._meta.verbose_name} “{each}”" for each in lineage if each)
    return place if field in ("stored", "content") else f"{place}: {field.replace('_', ' ')}"
