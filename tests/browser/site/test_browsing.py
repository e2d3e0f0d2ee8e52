"""Finding photos, selecting them and tagging them, by the filters, the map and the keys."""

from playwright.sync_api import expect

from labelpond_web.explore.indexes import request_index
from tests.browser.actions import check, click


def test_photos_are_selected_and_tagged_anywhere(page, server, photos, finish_jobs):
    request_index(photos, "siglip")
    finish_jobs()
    page.goto(f"{server.url}/datasets/{photos.pk}/browse/")
    tiles, status = page.locator(".pick"), page.locator("[data-selected]")
    tiles.nth(1).get_by_role("checkbox").check()
    tiles.nth(4).get_by_role("img").click(modifiers=["Shift"])
    tiles.nth(2).get_by_role("img").click()
    expect(status).to_have_text("3 selected")
    page.keyboard.press("t")
    page.keyboard.type("favourite\n")
    expect(page.get_by_text("Tagged 3 photos as “favourite”")).to_be_visible()

    page.get_by_text("More filters").click()
    expect(page.get_by_label("Folder")).to_be_visible()
    page.get_by_label("Concept", exact=True).fill("favourite")
    click(page, "Show", "button")
    expect(status).to_have_text("3 photos")
    assert page.url.endswith("/browse/?concept=favourite")
    page.get_by_title("Take this filter away").click()

    click(page, "Map")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    finish_jobs()
    expect(page.locator("[data-map='60']")).to_be_visible()
    page.locator("canvas").scroll_into_view_if_needed()
    box = page.locator("canvas").bounding_box()
    for corner, (x, y) in enumerate([(0.01, 0.01), (0.5, 0.01), (0.5, 0.99), (0.01, 0.99)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        if corner == 0:
            page.mouse.down()
    page.mouse.up()
    expect(page.get_by_text("Inside the lasso")).to_be_visible()
    page.wait_for_load_state()
    inside = tiles.count()
    assert 1 < inside < 60
    page.get_by_label("Select all").check()
    tiles.first.get_by_role("img").click()
    check(page)
    page.get_by_label("Concept to tag or untag").fill("west")
    click(page, "Tag", "button")
    expect(page.get_by_text(f"Tagged {inside - 1} photos as “west”")).to_be_visible()

    tiles.first.get_by_role("img").click()
    page.wait_for_url("**/explore/")
    page.keyboard.press("a")
    page.keyboard.type("wes")
    for key in ("ArrowDown", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("link", name="west", exact=True)).to_be_visible()
