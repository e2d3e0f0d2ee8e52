// The scan viewer. Whole volumes are fetched once, so scrolling never waits for the server.
import { Editor } from "./editor.js";
import { saveFigure } from "./figure.js";
import { followLink, linkedSettings } from "./link.js";
import { listenToKeys } from "./navigation.js";
import { disagreement, rivalOf } from "./overlays.js";
import { attempt } from "./status.js";
import { View } from "./view.js";
import { fullestPoint } from "./volumes.js";

const root = document.querySelector(".viewer");
const scene = JSON.parse(root.querySelector("script[type='application/json']").textContent);
export const view = new View(root, scene);

function jumpToDisagreement() {
  const [own] = view.rows;
  const point = fullestPoint(disagreement(own.mask, rivalOf(view, own), view), view.shape);
  if (point) view.goTo(point);
}

function jumpToLesion() {
  const { voxels } = [view.rows[0].mask, view.reference].find((mask) => mask?.present.length) ?? {};
  view.goTo(voxels ? fullestPoint((at) => voxels[at], view.shape) : view.cursor);
}

function fillWindow({ currentTarget }) {
  currentTarget.ariaPressed = root.classList.toggle("filling");
}

Object.assign(view, linkedSettings(view));
for (const control of view.controls) control.value = view[control.name];

await attempt("Loading the scan…", async () => {
  await view.load();
  view.arrange();
  if (scene.editor && view.isEditable) await (view.editor = new Editor(view)).start();
  else root.querySelector("[data-tools]")?.remove();
  view.loadChosenLayers();
  if (!followLink(view)) (view.rows.length > 1 ? jumpToDisagreement : jumpToLesion)();
  listenToKeys(view);
  view.control("jump")?.addEventListener("click", jumpToDisagreement);
  view.control("figure").addEventListener("click", () => saveFigure(view));
  view.control("fill").addEventListener("click", fillWindow);
  addEventListener("hashchange", () => followLink(view) && root.scrollIntoView());
  document.addEventListener("htmx:configRequest", ({ detail: { parameters } }) => {
    if (parameters.pin) [parameters.x, parameters.y, parameters.z] = view.worldPoint;
  });
  new ResizeObserver(() => view.set({})).observe(root.querySelector(".stage"));
});

// The next case's layers go into the browser's cache while this one is looked at.
await Promise.allSettled(root.dataset.ahead.split(" ").filter(Boolean).map(async (url) => (await fetch(url)).blob()));
root.dataset.fetchedAhead = true;
