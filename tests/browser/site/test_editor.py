"""The mask editor, on phantoms. Points are voxels of the viewer's grid, whose sides are 2 mm."""

import re

import numpy as np
import pytest
import SimpleITK as sitk
from django.urls import reverse
from PIL import Image
from playwright.sync_api import expect
from scipy import ndimage

from benchmarks.clicking import dice
from labelpond_web.reviews.services import start_review
from tests.browser.actions import PASSWORD

VIEW = "(await import(document.querySelector('.viewer [type=module]').src)).view"
PIXEL_OF = """async (point) => {
  const view = %s;
  view.set({ cursor: point });
  const [{ canvas, toCanvas }] = view.panes;
  const { x, y } = toCanvas.transformPoint({ x: point[0] + 0.5, y: point[1] + 0.5 });
  canvas.scrollIntoView({ block: "nearest" });
  const { left, top } = canvas.getBoundingClientRect();
  return [left + x, top + y];
}"""
PAINTED_SHARE = """(({ canvas }) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((value, at) => at % 4 === 3 && value).length / (data.length / 4);
})(view.panes[0])"""
FAILED_REQUEST = "Failed to load resource"


class Screen:
    def __init__(self, page):
        self.page = page

    def open(self, url=None):
        self.page.goto(url) if url else self.page.reload()
        expect(self.page.locator("[data-readout]")).to_contain_text("intensity")
        return self

    def state(self, expression):
        return self.page.evaluate(f"async () => {{ const view = {VIEW}; return {expression}; }}")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()

    def drag(self, *points):
        """In the axial pane. One point makes a click."""
        for index, point in enumerate(points):
            self.page.mouse.move(*self.page.evaluate(PIXEL_OF % VIEW, [int(at) for at in point]))
            if not index:
                self.page.mouse.down()
        self.page.mouse.up()

    @property
    def mask(self):
        expect(self.page.locator(".viewer")).to_have_attribute("aria-busy", "false")
        runs, shape = self.state("[[...view.rows[0].mask.runs], view.shape]")
        return np.repeat(np.array(runs[1::2]) & 0xFFFF, runs[::2]).reshape(shape, order="F")

    def wait_until_kept(self):
        while not self.state("!view.editor.waiting && view.editor.saving.isKept"):
            self.page.wait_for_timeout(20)

    def downloaded(self, folder):
        with self.page.expect_download() as download:
            self.click("Download mask", "link")
        download.value.save_as(path := folder / download.value.suggested_filename)
        return sitk.GetArrayFromImage(sitk.DICOMOrient(sitk.ReadImage(path), "LPS")).T


@pytest.fixture
def screen(page):
    return Screen(page)


@pytest.fixture
def case_url(scans):
    return reverse("view-case", args=[scans.current.references.first().pk])


def deepest(mask):
    return np.array(np.unravel_index(ndimage.distance_transform_edt(mask).argmax(), mask.shape))


def test_each_tool_and_the_download(screen, page, case_url, finish_jobs, tmp_path):
    truth = screen.open(case_url).mask
    middle, far = deepest(truth > 0), np.array([42, 50, 8])

    screen.press("2", "b")
    screen.drag(far)
    assert np.argwhere(screen.mask != truth)[:, 2].tolist() == [8] * 13
    screen.drag([42, 50, 12])
    screen.click("Fill between slices")
    assert screen.mask[42, 50, 8:13].tolist() == [2] * 5
    screen.press("z", "z", "z", "y")
    assert np.count_nonzero(screen.mask != truth) == 13
    oedema_ml = np.count_nonzero(screen.mask == 2) * 0.008
    expect(page.locator("[data-volume='2']")).to_have_text(f"{oedema_ml:.1f} ml")

    screen.click("Remove island", "radio")
    screen.drag(middle)
    assert np.count_nonzero(screen.mask) == 13
    screen.press("z")
    screen.click("Keep island", "radio")
    screen.drag(middle)
    assert np.array_equal(screen.mask, truth)

    screen.press("n")
    page.get_by_label("3-D").check()
    page.get_by_label("Lock necrosis").check()
    screen.drag(deepest(truth == 1))
    assert np.array_equal(screen.mask, truth)
    page.get_by_label("Lock necrosis").uncheck()
    screen.drag(deepest(truth == 1))
    assert np.count_nonzero(screen.mask != truth) == 33
    screen.press("1")
    screen.click("Fill holes")
    assert np.array_equal(screen.mask, truth)

    screen.press("2", "b")
    page.get_by_label("Contrast").select_option("t1ce")
    expect(page.locator("[data-status]")).to_be_hidden()
    page.get_by_label("Radius").fill("20")
    page.get_by_label("Only intensities").check()
    page.get_by_label("Lowest intensity").fill("820")
    page.get_by_label("Highest intensity").fill("")
    screen.drag(middle)
    assert set(truth[screen.mask != truth]) == {4}

    screen.press("z")
    screen.click("Remove island", "radio")
    screen.drag(middle)
    with page.expect_response("**/ready/*"):
        screen.press("3", "x")
    finish_jobs()
    screen.drag(middle - [10, 10, 0], middle - [-10, -10, 0])
    assert dice(screen.mask == 4, truth == 4) > 0.7
    assert set(screen.mask.ravel()) == {0, 4}

    screen.press("z", "z", "2", "o")
    before, edge = screen.mask, deepest(truth == 2)
    screen.drag(edge)
    assert np.count_nonzero(screen.mask) < np.count_nonzero(before) - 20
    screen.press("z", "i")
    outside = np.argwhere(truth[:, middle[1], middle[2]]).max() + 2
    screen.drag([outside, middle[1], middle[2]], [outside, middle[1] + 3, middle[2]])
    assert screen.mask[outside, middle[1] : middle[1] + 4, middle[2]].tolist() == [2] * 4

    assert np.array_equal(screen.downloaded(tmp_path), screen.mask)
    expect(page.get_by_role("heading", name="Mended versions")).to_be_visible()


def test_keys_that_come_before_the_next_frame_count(screen, page, case_url):
    truth = screen.open(case_url).mask
    page.evaluate("() => { window.requestAnimationFrame = () => 1; }")
    screen.press("b")
    screen.drag([42, 50, 8])
    screen.press("z", "y", "s")
    expect(page.get_by_role("heading", name="Mended versions")).to_be_visible()
    assert np.count_nonzero(screen.open().mask != truth) == 13


def test_nothing_is_lost(screen, page, case_url, settings):
    page.expected += [FAILED_REQUEST]
    truth = screen.open(case_url).mask
    screen.press("b")
    screen.drag([42, 50, 8])
    screen.wait_until_kept()
    assert np.count_nonzero(screen.open().mask != truth) == 13

    page.context.set_offline(True)
    screen.press("s")
    expect(page.locator("[data-status]")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    held = []
    page.route("**/edits/*", lambda route: held.append(route), times=1)
    with page.expect_request("**/edits/*"):
        screen.click("Try again", "link")
    screen.press("b")
    screen.drag([42, 50, 12])
    held[0].continue_()
    expect(page.get_by_role("heading", name="Mended versions")).to_be_visible()
    expect(page.get_by_role("button", name="Save S")).to_be_enabled()

    page.context.clear_cookies(name=settings.SESSION_COOKIE_NAME)
    screen.press("s")
    screen.click("Sign in again", "link")
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    screen.click("Sign in")
    expect(page.locator("[data-status]")).to_contain_text("unsaved changes are back")
    assert np.count_nonzero(screen.mask != truth) == 26


def test_the_address_and_the_figure_hold_the_picture(screen, page, case_url, tmp_path):
    page.expected += [FAILED_REQUEST]
    before = screen.open(case_url).state("view.cursor")
    screen.press("b", "ArrowDown", "c", "+", "l")
    assert screen.state("[view.editor.tool, view.cursor[2]]") == ["brush", before[2] - 1]
    page.get_by_label("Level").fill("0.8")
    page.get_by_label("Window", exact=True).fill("0.5")
    page.get_by_label("Labels shown").select_option(label="Tumour core")
    expect(page).to_have_url(re.compile("only="))
    picture = "view.panes.map(({ canvas }) => canvas.toDataURL())"
    screen.press("v")
    shown, link = screen.state(picture), page.url
    page.goto("about:blank")
    assert screen.open(link).state(picture) == shown
    assert len(shown) == 1

    page.route("**/layers/scan/**", lambda route: route.abort(), times=1)
    page.get_by_label("Layout").select_option("contrasts")
    expect(page.locator("[data-status]")).to_contain_text("cannot be reached")
    screen.click("Try again", "link")
    expect(page.locator("[data-status]")).to_be_hidden()
    screen.press("f")
    assert page.locator(".viewer").bounding_box() == {"x": 0, "y": 0, **page.viewport_size}
    with page.expect_download() as download:
        screen.click("Save as PNG")
    figure = np.asarray(Image.open(download.value.path()).convert("RGB")).astype(int)
    assert len({each.tobytes() for each in np.array_split(figure[:-40], 4, axis=1)}) == 4
    assert np.abs(figure[:-40] - (240, 228, 66)).sum(axis=-1).min() < 30  # enhancing tumour


def test_a_late_contrast_shows_no_other_and_saving_keeps_the_view(screen, page, scans, case_url):
    t1ce, held = scans.current.references.first().case.scans.get(contrast="t1ce"), []
    page.route(f"**/layers/scan/{t1ce.pk}/*", lambda route: held.append(route), times=1)
    screen.open(f"{case_url}#level=0.8&zoom=2")
    with page.expect_request(f"**/layers/scan/{t1ce.pk}/*"):
        page.get_by_label("Contrast").select_option("t1ce")
    expect(page).to_have_url(re.compile("contrast=t1ce"))  # once the panes have been drawn
    expect(page.locator("[data-status]")).to_contain_text("Loading")
    assert screen.state(PAINTED_SHARE) < 0.1
    held[0].continue_()
    expect(page.locator("[data-readout]")).to_contain_text("intensity")
    assert screen.state(PAINTED_SHARE) > 0.5
    page.locator("canvas").first.focus()

    screen.press("b")
    screen.drag([42, 50, 8])
    screen.press("s")
    expect(page.get_by_role("heading", name="Mended versions")).to_be_visible()
    assert screen.open().state("[view.contrast, view.level, view.zoom]") == ["t1ce", 0.8, 2]


def test_a_review_judges_the_mask_on_screen(screen, page, scans, owner, finished):
    review = start_review(finished(scans, "paper"), owner, [owner], "random", 2)
    first, second = review.verdicts.order_by("item")
    proposed = screen.open(second.get_absolute_url()).mask
    screen.press("n")
    screen.drag(deepest(proposed > 0))
    screen.press("s")
    expect(page.get_by_role("button", name="Accept the edit")).to_be_visible()
    mended = screen.mask
    assert not np.array_equal(mended, proposed)
    screen.press("3")
    screen.click("Label the outline")
    assert np.array_equal(screen.mask, 2 * (mended == 255))
    screen.press("z")
    screen.wait_until_kept()
    screen.open(first.get_absolute_url())
    screen.press("n")
    screen.drag(deepest(screen.mask > 0))
    screen.press("a")
    expect(page).to_have_url(re.compile(second.get_absolute_url()))
    assert np.array_equal(screen.open().mask, mended)
    first.refresh_from_db()
    assert (first.decision, first.edit.result) == ("accept", first.item.result)
