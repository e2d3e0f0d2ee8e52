"""Background steps."""

from labelpond.errors import InputError
from labelpond_web.datasets.server_files import hash_of_listing
from labelpond_web.jobs.work import Publish, Work, step
from labelpond_web.watching.models import Watch
from labelpond_web.watching.services import advance


@step("watch.check", "Looking for new files")
def check(work: Work, watch_id: int) -> Publish | None:
    watches = Watch.objects.filter(pk=watch_id)
    if (folder := watches.values_list("folder", flat=True).first()) is None:
        return None
    try:
        listing = hash_of_listing(folder, work.progress)
    except InputError as error:
        reason = str(error)
        return lambda: watches.update(error=reason, imported_listing="")

    def publish() -> None:
        for watch in watches.select_for_update():
            try:
                advance(watch, listing)
            except InputError as error:
                watch.error = str(error)
            watch.save()

    return publish
