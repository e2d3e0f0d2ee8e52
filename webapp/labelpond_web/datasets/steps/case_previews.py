"""Drawing a case for the preview."""

from contextlib import suppress

from labelpond.errors import InputError
from labelpond_web.datasets.importing.case_previews import case_previews_of, preview_case
from labelpond_web.datasets.importing.drafts import Draft
from labelpond_web.datasets.importing.privacy import discreetly
from labelpond_web.datasets.models import Import, Stage
from labelpond_web.jobs.work import Work, step


@step("import.look", "Drawing a case", optional=True)
@discreetly()
def case_preview(work: Work, import_id: int, key: int) -> None:
    imported = Import.objects.filter(pk=import_id, stage=Stage.READING).first()
    if imported is None:
        return
    case_previews, seen = case_previews_of(imported), {"error": "It could not be drawn."}
    with suppress(FileNotFoundError):  # the import has ended meanwhile
        try:
            draft = Draft.from_json(case_previews.read(f"{key}-case"), imported.staging.files)
            seen = preview_case(draft.files(imported), case_previews.folder / f"{key}.jpg")
        except InputError as error:
            seen = {"error": str(error)}
        finally:
            case_previews.write(str(key), seen)
