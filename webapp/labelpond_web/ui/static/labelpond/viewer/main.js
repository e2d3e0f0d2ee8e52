// The scan viewer. Whole volumes are fetched once, so scrolling never waits for the server.
import { Editor } from "./editor.js";
import { navigate } from "./navigation.js";
import { PLANES, Pane } from "./pane.js";
import { View } from "./view.js";
import { disagreement, fullestPoint } from "./volumes.js";

const root = document.querySelector(".viewer");
const scene = JSON.parse(root.querySelector("script[type='application/json']").textContent);
const view = new View(root, scene);

function jumpToDisagreement() {
  const nothing = new Uint16Array(view.scan.voxels.length);
  const [own, rival] = view.rows;
  const other = rival ? rival.mask : view.reference;
  const point = fullestPoint(disagreement(own.mask ?? nothing, other ?? nothing), view.shape);
  if (point) view.goTo(point);
}

function jumpToLesion() {
  const masks = [view.rows[0].mask, view.reference].filter(Boolean);
  const point = masks.reduce((found, mask) => found ?? fullestPoint((at) => mask[at], view.shape), null);
  view.goTo(point ?? view.cursor);
}

await view.attempt("Loading the scan…", async () => {
  await view.load();
  const editor = scene.saveUrl && view.isEditable ? new Editor(root, scene, view) : null;
  if (!editor) root.querySelector("[data-tools]")?.remove();
  view.panes = [...root.querySelectorAll(".planes")].flatMap((planes, row) =>
    PLANES.map((plane, index) => new Pane(planes.children[index], plane, view.rows[row], view)),
  );
  for (const pane of view.panes) navigate(pane, view, editor);
  root.querySelector("[name=jump]")?.addEventListener("click", jumpToDisagreement);
  if (!view.followLink()) (view.rows.length > 1 ? jumpToDisagreement : jumpToLesion)();
  addEventListener("hashchange", () => view.followLink() && root.scrollIntoView());
  document.addEventListener("htmx:configRequest", ({ detail: { parameters } }) => {
    if (parameters.pin) [parameters.x, parameters.y, parameters.z] = view.worldPoint;
  });
  new ResizeObserver(() => view.set({})).observe(root);
});

// The next case's layers go into the browser's cache while this one is looked at.
await Promise.allSettled(root.dataset.ahead.split(" ").filter(Boolean).map(async (url) => (await fetch(url)).blob()));
root.dataset.fetchedAhead = true;
