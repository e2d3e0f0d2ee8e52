import csv
import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.actions import check, click, open_dataset


def correct(page, wanted):
    """Flips the wrong guesses, by mouse in the first row and by keys in the rest."""
    page.wait_for_timeout(350)  # a hastier Enter is ignored
    tiles, shown = page.locator(".questions label"), []
    expect(tiles).to_have_count(24)
    states = tiles.evaluate_all("all => all.map(tile => [tile.title, tile.control.checked])")
    for place, (path, is_ticked) in enumerate(states):
        shown.append(path)
        if is_ticked != (path in wanted):
            if place < 6:
                tiles.nth(place).click()
            else:
                page.keyboard.press("Space")
        if place < 6:
            tiles.nth(place).locator("input").focus()
        page.keyboard.press("ArrowRight")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return shown


def test_from_an_unlabelled_upload_to_exported_labels(
    page, server, project, scenes, zip_of, finish_jobs, tmp_path
):
    rows = [row for table in scenes.glob("*.csv") for row in csv.reader(table.open())]
    night = {Path(image).name for image, tags in rows if "night" in tags.split(",")}
    page.goto(server.url + project.get_absolute_url())
    page.get_by_role("link", name="Upload a dataset").click()
    page.get_by_label("Choose files").set_input_files(
        zip_of(shutil.copytree(scenes / "photos", tmp_path / "trip"))
    )
    page.wait_for_url("**/imports/**")
    finish_jobs()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_label("Progress").first).to_be_visible()
    finish_jobs()

    page.get_by_role("link", name="Teach a concept").click()
    page.get_by_label("Concept", exact=True).fill("night")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Getting ready")).to_be_visible()
    finish_jobs()
    page.reload()  # asks for the name's vector, if its polling has not
    finish_jobs()
    answered = correct(page, night) + correct(page, night)
    standing = page.get_by_label("Standing")
    yeses = len(night.intersection(answered))
    expect(standing).to_contain_text(f"{yeses} yes, {48 - yeses} no")
    expect(standing).to_contain_text("Still to find")
    check(page)

    page.get_by_role("button", name="Tag the collection").click()
    page.wait_for_url("**/runs/**")
    finish_jobs()
    open_dataset(page)
    click(page, "Export")
    page.get_by_label("Fill unknown answers from").select_option(label="taught")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    table = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    exported = {row["image"]: row["labels"] for row in table}
    assert len(exported) == 60
    assert {path for path in answered if exported[path]} == night.intersection(answered)
