from playwright.sync_api import expect

from tests.browser.actions import check, click
from tests.uploading import upload_archive


def test_a_table_is_previewed_imported_undone_and_exported(
    page, server, photos, owner, finish_jobs, tmp_path
):
    path = photos.photos.first().path
    (table := tmp_path / "fixes.csv").write_text(f"image,labels\n{path},kite\n")
    imported = upload_archive(photos.project, owner, table, photos, table.name, preview=True)
    finish_jobs()
    page.goto(server.url + imported.get_absolute_url())
    expect(page.get_by_text("+ kite")).to_be_visible()
    check(page)
    click(page, "Import", "button")
    finish_jobs()

    page.goto(server.url + photos.get_absolute_url())
    click(page, "Concepts")
    page.get_by_label("kite").check()
    page.get_by_label("New name").fill("toy")
    click(page, "Nest under this name", "button")
    expect(page.get_by_text("Placed “kite” under “toy”")).to_be_visible()
    check(page)
    click(page, "Export")
    page.get_by_label("Only with the tag").fill("toy")
    check(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert f"{path},toy|kite," in download.value.path().read_text()

    click(page, "Versions")
    click(page, "Imported fixes.csv")
    check(page)
    click(page, "Undo…")
    expect(page.get_by_text("− kite")).to_be_visible()
    check(page)
    click(page, "Undo", "button")
    page.get_by_title(path).click()
    expect(page.get_by_text("Undone")).to_be_visible()
    check(page)
