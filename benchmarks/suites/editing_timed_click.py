"""From a click to the redrawn mask, in Chromium, in wall time, while runs keep the workers busy.

The case is a BraTS patient with four contrasts, shown on its 1 mm grid with `glioma`'s mask. The
clicks alternate between include and exclude, at random points near the mask's border. Each is
timed from the release of the button until the frame that draws its answer.
"""

import os
import shutil
import time
from collections.abc import Iterator
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.harness import Check, real_data
from benchmarks.scale import data
from benchmarks.scale.live import SESSION_COOKIE, installed, started
from tests.drills.cluster import Embedded

CLICKS, CASES, RUNS = 20, 2, 12
PAUSE_MS = 300
TARGET_MS = 300
# Puts the crosshair 3 voxels to one side of the border, and answers when a click there is drawn.
CLICK = """async (isInclude) => {
  const { view } = await import(document.querySelector(".viewer [type=module]").src);
  const [{ mask }, [width, height]] = [view.rows[0], view.shape];
  let at;
  do at = Math.floor(Math.random() * mask.voxels.length);
  while (mask.voxels[at] !== (isInclude ? 0 : 2) || !mask.voxels[at + 3] === isInclude);
  const row = Math.floor(at / width);
  view.set({ cursor: [at % width, row % height, Math.floor(row / height)] });
  await new Promise(requestAnimationFrame);
  const [began, steps] = [performance.now(), mask.done.length];
  view.editor.useAt(view.panes[0], view.cursor);
  const isAnswered = () => mask.done.length > steps;
  await new Promise((resolve) => view.addEventListener("drawn", () => isAnswered() && resolve()));
  return performance.now() - began;
}"""


def cases() -> data.Files:
    for folder in sorted(real_data("brats").iterdir())[:CASES]:
        yield from ((f"{folder.name}/{path.name}", path.read_bytes()) for path in folder.iterdir())


def run() -> Iterator[Check]:
    chromium = shutil.which(os.environ.get("LABELPOND_TEST_BROWSER", "chromium"))
    with installed(Embedded) as cluster, started(cluster) as site, sync_playwright() as playwright:
        owner, dataset = site.owner, site.dataset(cases())
        run_id = owner.finished(f"/runs/{owner.run(dataset, 'glioma')}")["id"]
        case = owner.call("GET", f"/runs/{run_id}/cases")["items"][0]["id"]
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(base_url=cluster.url, viewport={"width": 1280, "height": 900})
        session = {"name": SESSION_COOKIE, "value": site.sign_in("owner")["owner"]}
        page.context.add_cookies([session | {"url": cluster.url}])
        page.goto(f"/case-results/{case}/")
        page.wait_for_selector("[data-fetched-ahead]")
        began = time.monotonic()
        with page.expect_response(lambda answer: "/ready/" in answer.url and answer.status == 204):
            page.keyboard.type("2i")
        yield Check("Preparing the click tools, once a case", f"{time.monotonic() - began:.1f} s")
        runs = [owner.run(dataset, "glioma", smoothing=1 + number) for number in range(RUNS)]
        times = []
        for number in range(CLICKS):
            page.keyboard.press("io"[number % 2])
            page.wait_for_timeout(PAUSE_MS)
            times.append(page.evaluate(CLICK, number % 2 == 0))
        assert owner.call("GET", f"/runs/{runs[-1]}")["job"]["state"] != "done"
        measured = f"{median(times):.0f} ms, {max(times):.0f} ms"
        name = "Click to redrawn mask: the median, and the longest"
        yield Check(name, measured, f"{TARGET_MS} ms", median(times) <= TARGET_MS)
