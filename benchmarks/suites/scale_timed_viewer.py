"""The next slice and the next review item, in Chromium, in wall time.

The scans are BraTS's FLAIR scans at full size, and the photos crops of Corel-5k's. A slice is timed
from the key's event until the frame that draws it. An item is timed from the start of the
navigation that saves the verdict until its photo is decoded or its planes are drawn. "Fetched" are
the bytes of photos and volumes that then came from the server instead of the browser's cache. A
queue's first item, which nothing fetched ahead, is shown for comparison. Times are medians.
"""

import os
import shutil
from collections.abc import Iterator
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Check
from benchmarks.scale import data
from benchmarks.scale.live import SESSION_COOKIE, Site, installed, started
from tests.drills.cluster import Embedded

ITEMS, SLICES = 6, 30
LOOKING_MS = 500
AT_ONCE_MS = 100
NOTE_WHEN_SHOWN = """
const isShown = () => document.querySelector("img.photo")?.naturalWidth
  || document.querySelector("[data-readout]")?.textContent;
const look = () => isShown() ? (window.shownAt = performance.now()) : requestAnimationFrame(look);
look();
"""
BYTES_FETCHED = """() => performance.getEntriesByType("resource")
  .filter((entry) => /\\/(layers|photos)\\//.test(entry.name) && entry.startTime < window.shownAt)
  .filter((entry) => entry.initiatorType !== "link")
  .filter((entry) => !document.querySelector(".viewer")?.dataset.ahead.split(" ")
    .some((url) => url && entry.name.endsWith(url)))
  .reduce((sum, entry) => sum + entry.transferSize, 0)"""
NEXT_SLICE = """async (canvas) => {
  const began = performance.now();
  canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp" }));
  await new Promise(requestAnimationFrame);
  return performance.now() - began;
}"""


def first_verdict(site: Site, files: data.Files, preset: str) -> str:
    run_id = site.owner.finished(f"/runs/{site.owner.run(site.dataset(files), preset)}")["id"]
    review = site.owner.call("POST", f"/runs/{run_id}/reviews", {"size": ITEMS})["id"]
    return f"/verdicts/{site.owner.call('GET', f'/reviews/{review}/verdicts')['items'][0]['id']}/"


def shown(page: Page) -> tuple[float, int]:
    """Milliseconds and bytes, after a look at the item."""
    page.wait_for_function("() => window.shownAt")
    if page.locator(".viewer").count():
        page.wait_for_selector("[data-fetched-ahead]")
    page.wait_for_timeout(LOOKING_MS)
    return page.evaluate("() => window.shownAt"), page.evaluate(BYTES_FETCHED)


def next_items(page: Page, title: str, first: str, key: str) -> Iterator[Check]:
    page.goto(first)
    (cold_ms, cold_bytes), later = shown(page), []
    assert cold_bytes
    for _ in range(ITEMS - 1):
        with page.expect_navigation():
            page.keyboard.press(key)
        later.append(shown(page))
    milliseconds, fetched = median(ms for ms, _ in later), sum(size for _, size in later)
    measured = f"{fetched:,} bytes (the first: {cold_bytes:,})"
    yield Check(f"The next {title}: fetched while waiting", measured, "none", not fetched)
    measured = f"{milliseconds:.0f} ms (the first: {cold_ms:.0f} ms)"
    yield Check(f"The next {title}: verdict saved and item shown", measured)


def next_slices(page: Page) -> Check:
    requests, slider = [], page.get_by_role("slider", name="Axial slice")
    page.on("request", lambda request: requests.append(request.url))
    slider.fill("60")
    canvas = page.get_by_role("img", name="Axial slice")
    milliseconds = median(canvas.evaluate(NEXT_SLICE) for _ in range(SLICES))
    assert slider.input_value() == str(60 + SLICES)
    fetches = sum(not url.endswith("logo.svg") for url in requests)  # the tab's icon
    measured = f"{milliseconds:.0f} ms, {fetches} requests"
    met = milliseconds <= AT_ONCE_MS and not fetches
    return Check("The next slice", measured, f"≤ {AT_ONCE_MS} ms, no request", met)


def run() -> Iterator[Check]:
    chromium = shutil.which(os.environ.get("LABELPOND_TEST_BROWSER", "chromium"))
    with installed(Embedded) as cluster, started(cluster) as site, sync_playwright() as playwright:
        photo = first_verdict(site, data.photos(100), "frequency")
        case = first_verdict(site, data.scans(ITEMS), "paper")
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(base_url=cluster.url, viewport={"width": 1280, "height": 900})
        session = {"name": SESSION_COOKIE, "value": site.sign_in("owner")["owner"]}
        page.context.add_cookies([session | {"url": cluster.url}])
        page.add_init_script(NOTE_WHEN_SHOWN)
        yield from next_items(page, "photo to review", photo, "Enter")
        yield from next_items(page, "scan to review", case, "a")
        yield next_slices(page)
