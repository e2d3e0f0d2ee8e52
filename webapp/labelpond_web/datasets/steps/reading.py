"""The steps before the preview: getting at the files, and reading them."""

from dataclasses import astuple
from pathlib import Path

from labelpond.annotation.reading import RivalLabels
from labelpond.errors import InputError, Problem
from labelpond.files import sha256_of
from labelpond.inspection import detect_kind
from labelpond_web.datasets.importing import imports, photo_plan, scan_plan
from labelpond_web.datasets.importing.manifest import ManifestEntry, restore
from labelpond_web.datasets.importing.privacy import discreetly
from labelpond_web.datasets.models import Import, Kind
from labelpond_web.datasets.server_files import link_files
from labelpond_web.datasets.staging import JsonFolder, Staging
from labelpond_web.datasets.summaries import PhotoSummary
from labelpond_web.jobs.work import Publish, Work, step


@step("import.unpack", "Unpacking", own_share=0.25)
@discreetly()
def unpack_upload(work: Work) -> Publish:
    imported = imports.import_of(work)
    staging, files = imported.staging, work.scratch / "files"
    entries = [ManifestEntry(*entry) for entry in staging.read("manifest")]
    try:
        problems = restore(staging.stream, entries, files, work.progress)
    except InputError as error:
        raise _refusal(staging, str(error), "The files could not be unpacked.") from None
    checksum = sha256_of(staging.stream) if len(entries) < 2 else ""
    work.then(imports.READ)

    def publish() -> None:
        Import.objects.filter(pk=imported.pk).update(checksum=checksum)
        keep_files(staging, files, problems)
        staging.remove_stream()

    return publish


@step("import.index", "Listing the folder", own_share=0.1)
@discreetly()
def index_folder(work: Work) -> Publish:
    staging, files = imports.import_of(work).staging, work.scratch / "files"
    problems = link_files(Path(staging.read("source")["folder"]), files, work.progress)
    work.then(imports.READ)
    return lambda: keep_files(staging, files, problems)


def keep_files(staging: Staging, files: Path, problems: list[Problem]) -> None:
    staging.write("skipped", list(map(astuple, problems)))
    staging.adopt(files)


@step("import.read", "Reading the files", own_share=0.05)
@discreetly()
def read(work: Work) -> Publish:
    imported = imports.import_of(work)
    staging, choices, plan = imported.staging, imported.choices, JsonFolder(work.scratch / "plan")
    try:
        kind = imported.dataset.kind if imported.dataset else choices.kind
        kind = Kind(kind or detect_kind(staging.files))
        write_plan = photo_plan.write_plan if kind == Kind.PHOTOS else scan_plan.write_plan
        plan.write("reading", write_plan(imported, plan, work.progress).model_dump(mode="json"))
    except InputError as error:
        if isinstance(error, RivalLabels):  # enough for the form to offer the choice
            rivals = PhotoSummary(alternatives=list(error.alternatives))
            staging.plan.write("reading", rivals.model_dump(mode="json"))
        lost = [f" {path} was skipped: {why}" for path, why in staging.read("skipped", [])[:1]]
        reason = "".join([str(error), *lost])
        raise _refusal(staging, reason, "The files could not be read.") from None
    if not choices.preview:
        work.then(imports.import_phase(kind))

    def publish() -> None:
        staging.adopt(plan.folder)
        if not choices.preview:
            imports.accept(imported)

    return publish


def _refusal(staging: Staging, reason: str, summary: str) -> InputError:
    """The reason may quote a file's name, so only a summary goes to the database."""
    staging.write("refusal", [summary, imports.storable(reason)])
    return InputError(summary)
