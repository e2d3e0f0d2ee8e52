import hashlib
import zipfile

import numpy as np
from playwright.sync_api import expect

from tests.browser.actions import confirm_preview


class Line:
    """Carries the chunks that start before `limit`, and cuts the others off."""

    def __init__(self, limit):
        self.limit, self.carried, self.cut_at = limit, [], None

    def carry(self, route):
        offset = int(route.request.url.rpartition("=")[2])
        if offset < self.limit:
            self.carried.append(offset)
            route.continue_()
        else:
            self.cut_at = offset
            route.abort("connectionreset")


def drop(page, path):
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 640, "y": 250, "data": data})


def test_an_upload_that_is_cut_off_resumes_to_the_same_checksum(
    page, browser, server, scenes, zip_of
):
    archive = zip_of(scenes)
    with zipfile.ZipFile(archive, "a") as padded:
        padded.writestr(".padding", np.random.default_rng(0).bytes(6_000_000))
    size = archive.stat().st_size
    line = Line(0.4 * size)
    # Not `page`, on which the console's reports of the cut would count as faults.
    context = browser.new_context(base_url=server.url, storage_state=page.context.storage_state())
    context.set_default_timeout(120_000)
    context.route("**/uploads/*/?offset=*", lambda route: line.carry(route))
    sender = context.new_page()
    dialogs = []
    sender.on("dialog", lambda dialog: dialogs.append(dialog.type) or dialog.accept())
    sender.goto(page.url)
    sender.get_by_role("link", name="Upload a dataset").click()
    sender.wait_for_url("**/upload/")
    sender.get_by_label("Choose files").set_input_files(archive)
    expect(sender.get_by_text("The connection dropped")).to_be_visible()
    assert 0.4 * size <= line.cut_at < 0.7 * size

    with sender.expect_request_finished(lambda request: request.method == "PUT"):
        line.limit = line.cut_at + 1  # back for one chunk, which is sent unprompted
    sender.reload()
    expect(sender.get_by_text("Choose the same files again")).to_be_visible()
    line.limit = size
    drop(sender, archive)
    confirm_preview(sender)
    assert line.carried == sorted(set(line.carried))  # nothing was sent twice
    sender.get_by_role("link", name="Import report").click()
    expect(sender.get_by_text(hashlib.sha256(archive.read_bytes()).hexdigest())).to_be_visible()
    assert set(dialogs) <= {"beforeunload"}
