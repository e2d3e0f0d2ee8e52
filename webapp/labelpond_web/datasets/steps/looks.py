"""Drawing a case for the preview."""

from contextlib import suppress

from labelpond.errors import InputError
from labelpond_web.datasets.importing.looks import looks_of, take_look
from labelpond_web.datasets.importing.privacy import discreetly
from labelpond_web.datasets.importing.scan_plan import Draft
from labelpond_web.datasets.models import Import, Stage
from labelpond_web.jobs.work import Work, step


@step("import.look", "Drawing a case", optional=True)
@discreetly()
def look(work: Work, import_id: int, key: int) -> None:
    imported = Import.objects.filter(pk=import_id, stage=Stage.READING).first()
    if imported is None:
        return
    looks, seen = looks_of(imported), {"error": "It could not be drawn."}
    with suppress(FileNotFoundError):  # the import has ended meanwhile
        try:
            draft = Draft.from_json(looks.read(f"{key}-case"), imported.staging.files)
            seen = take_look(draft.files(imported), looks.folder / f"{key}.jpg")
        except InputError as error:
            seen = {"error": str(error)}
        finally:
            looks.write(str(key), seen)
