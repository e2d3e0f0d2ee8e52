// The map: a point for each photo on a canvas, with a lasso that filters the browser below it.
import { drawPoints, nearestPoint, readPoints } from "./map-points.js";

const MOST_CORNERS = 60; // so that the lasso fits in a link
const CLICK_PIXELS = 6;
const MARGIN = 16;
const settings = JSON.parse(document.getElementById("map-settings").textContent);
const plane = document.querySelector("[data-map]");
const [canvas, preview] = plane.children;
const context = canvas.getContext("2d");
const labels = settings.clusters.map(({ name, url }) => {
  return plane.appendChild(Object.assign(document.createElement("a"), { textContent: name, href: url }));
});
const address = new URL(location);
const viewKey = `map-${settings.id}`;
// The middle of the view, from 0 to 1, and its magnification. They outlast a change of filters.
const view = JSON.parse(sessionStorage.getItem(viewKey)) ?? { x: 0.5, y: 0.5, zoom: 1 };
let lasso = (address.searchParams.get("area")?.split("_").slice(1) ?? []).map((corner) => corner.split(".").map(Number));
let drag = null;
let picture = null;

const response = await fetch(settings.points);
const points = readPoints(response.ok ? await response.arrayBuffer() : new ArrayBuffer(0));

// A place on the map is at `left + x * across`, `top + y * down` in CSS pixels.
function projection() {
  const [width, height] = [plane.clientWidth, plane.clientHeight];
  const across = (view.zoom * Math.min(width - 2 * MARGIN, 2 * height)) / settings.side;
  const down = (view.zoom * (height - 2 * MARGIN)) / settings.side;
  return { across, down, left: width / 2 - view.x * settings.side * across, top: height / 2 - view.y * settings.side * down };
}

function onMap({ offsetX, offsetY }) {
  const { across, down, left, top } = projection();
  return [(offsetX - left) / across, (offsetY - top) / down];
}

function draw() {
  if (!plane.clientWidth || !plane.clientHeight) return;
  const { across, down, left, top } = projection();
  canvas.width = plane.clientWidth * devicePixelRatio;
  canvas.height = plane.clientHeight * devicePixelRatio;
  picture = drawPoints(canvas, points, projection(), view.zoom);
  settings.clusters.forEach(({ x, y }, index) => {
    Object.assign(labels[index].style, { left: `${left + x * across}px`, top: `${top + y * down}px` });
  });
  drawLasso();
  sessionStorage.setItem(viewKey, JSON.stringify(view));
  plane.dataset.map = points.count;
}

function drawLasso() {
  const { across, down, left, top } = projection();
  context.putImageData(picture, 0, 0);
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.beginPath();
  for (const [x, y] of lasso) context.lineTo(left + x * across, top + y * down);
  context.closePath();
  context.strokeStyle = getComputedStyle(plane).color;
  context.stroke();
}

function followLasso() {
  const step = Math.ceil(lasso.length / MOST_CORNERS);
  const inside = (value) => Math.round(Math.min(Math.max(value, 0), settings.side - 1));
  const corners = lasso.filter((_, index) => index % step === 0).map((corner) => corner.map(inside).join("."));
  address.searchParams.set("area", [settings.id, ...corners].join("_"));
  for (const name of ["cluster", "page"]) address.searchParams.delete(name);
  location.assign(address);
}

const photoAt = (event) => nearestPoint(points, projection(), event.offsetX, event.offsetY);
const urlFor = (pattern, photo) => pattern.replace("/0/", `/${photo}/`);

function moveView(x, y) {
  const limit = (value) => Math.min(Math.max(value, 0.5 / view.zoom), 1 - 0.5 / view.zoom);
  Object.assign(view, { x: limit(view.x + x / settings.side), y: limit(view.y + y / settings.side) });
  draw();
}

canvas.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  canvas.setPointerCapture(event.pointerId);
  drag = { start: event, from: onMap(event), corners: [onMap(event)], isMoving: event.shiftKey, hasMoved: false };
});

canvas.addEventListener("pointermove", (event) => {
  const photo = drag ? null : photoAt(event);
  preview.hidden = photo === null;
  if (photo !== null) preview.src = urlFor(settings.thumbnail, photo);
  if (!drag) return;
  const [x, y] = onMap(event);
  drag.hasMoved ||= Math.hypot(event.x - drag.start.x, event.y - drag.start.y) > CLICK_PIXELS;
  if (drag.isMoving) return moveView(drag.from[0] - x, drag.from[1] - y);
  drag.corners.push([x, y]);
  if (!drag.hasMoved) return;
  lasso = drag.corners;
  drawLasso();
});

canvas.addEventListener("pointerup", (event) => {
  const ended = drag;
  drag = null;
  if (!ended || ended.isMoving) return;
  if (ended.hasMoved && lasso.length >= 3) followLasso();
  else if (!ended.hasMoved && photoAt(event) !== null) location.assign(urlFor(settings.photo, photoAt(event)));
});

canvas.addEventListener("pointerleave", () => { preview.hidden = true; });

canvas.addEventListener("wheel", (event) => {
  const zoom = Math.min(Math.max(view.zoom * (event.deltaY < 0 ? 1.25 : 0.8), 1), 40);
  if (zoom === view.zoom) return; // the page scrolls instead
  event.preventDefault();
  const before = onMap(event);
  view.zoom = zoom;
  const after = onMap(event);
  moveView(before[0] - after[0], before[1] - after[1]);
}, { passive: false });

new ResizeObserver(draw).observe(plane);
new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
