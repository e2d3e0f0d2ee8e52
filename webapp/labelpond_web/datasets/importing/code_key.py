"""The key from codes to patients, which is made from the uploaded files and never stored."""

from collections.abc import Iterator
from posixpath import commonpath

from labelpond.errors import InputError
from labelpond.segmentation.reading import check_names
from labelpond.segmentation.reading.identities import identifiers_in
from labelpond.segmentation.reading.source import DICOM
from labelpond_web.datasets import changes
from labelpond_web.datasets.importing.codes import coded, last_code
from labelpond_web.datasets.importing.scan_plan import ScanPlan
from labelpond_web.datasets.models import Dataset, Import

COLUMNS = ("case", "patient id", "patient name", "study date", "files")
CODES_CHANGED = "The codes have changed since the key was downloaded. Download it again."


def key_rows(imported: Import) -> Iterator[tuple[str, ...]]:
    """Yield the `COLUMNS` of each case, and note the codes that the sender has now been told."""
    drafts = coded(ScanPlan.of(imported).drafts, imported.dataset)
    imported.staging.write("codes-in-key", [draft.name for draft in drafts])
    for draft in drafts:
        _, main = draft.roles[0]
        identifiers = identifiers_in(main.path) if main.format == DICOM else ("", "", "")
        files = (path for _, source in draft.roles for path in source.paths if path)
        paths = [path.relative_to(imported.staging.files) for path in files]
        yield draft.name, *identifiers, commonpath(paths) or str(paths[0])


def settle_names(imported: Import) -> None:
    """Fix the names of a confirmed import's cases, and keep other imports from their codes."""
    changes.lock(imported.target)
    imported.target.refresh_from_db(fields=["last_code"])
    drafts = ScanPlan.of(imported).drafts
    drafts = coded(drafts, imported.target) if imported.uses_codes else drafts
    names = [draft.name for draft in drafts]
    check_names(names)
    if imported.uses_codes and imported.staging.read("codes-in-key", names) != names:
        raise InputError(CODES_CHANGED)  # by an edit, or by another import
    imported.staging.write("case-names", names)
    last = last_code(imported.target, names)
    Dataset.objects.filter(pk=imported.target.pk).update(last_code=last)
