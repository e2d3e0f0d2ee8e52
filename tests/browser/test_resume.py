import hashlib
import zipfile

import numpy as np
from playwright.sync_api import expect

from tests.browser.actions import confirm_preview


def test_an_upload_that_is_cut_off_resumes_to_the_same_checksum(
    page, browser, server, scenes, zip_of
):
    archive = zip_of(scenes)
    with zipfile.ZipFile(archive, "a") as padded:
        padded.writestr(".padding", np.random.default_rng(0).bytes(7_000_000))
    size, offsets = archive.stat().st_size, []
    line = {"is_up_until": size // 4}

    def carry(route):
        offset = int(route.request.url.rpartition("=")[2])
        if offset > line["is_up_until"]:
            return route.abort("connectionreset")
        offsets.append(offset)
        return route.continue_()

    # Not `page`, on which the console's reports of the cut would count as faults.
    context = browser.new_context(base_url=server.url, storage_state=page.context.storage_state())
    context.route("**/uploads/*/?offset=*", carry)
    sender = context.new_page()
    sender.on("dialog", lambda dialog: dialog.accept())
    sender.goto(page.url)
    sender.get_by_role("link", name="Upload a dataset").click()
    sender.get_by_label("Choose files").set_input_files(archive)
    expect(sender.get_by_text("The connection dropped")).to_be_visible()

    line["is_up_until"] = offsets[-1] + 2 * 2**20 + 2**19
    with sender.expect_request_finished(lambda request: request.method == "PUT"):
        pass  # it goes on by itself
    expect(sender.get_by_text("The connection dropped")).to_be_visible()

    sender.reload()
    expect(sender.get_by_text("Choose the same files again")).to_be_visible()
    assert size / 4 < offsets[-1] < size * 0.8
    line["is_up_until"] = size
    sender.get_by_label("Choose files").set_input_files(archive)
    confirm_preview(sender)
    assert offsets == sorted(set(offsets))  # nothing was sent twice
    sender.get_by_role("link", name="Import report").click()
    expect(sender.get_by_text(hashlib.sha256(archive.read_bytes()).hexdigest())).to_be_visible()
