// The viewer's state, shared by all its panes and controls.
import { overlayOf } from "./overlays.js";
import { clamp, loadLayer, offsetOf, transform } from "./volumes.js";

const CONTROLS = ["contrast", "overlay", "level", "width", "zoom"];

export class View {
  panes = [];
  overlay = "outline";
  level = 0.5; // level and width are shares of the scan's own window
  width = 1;
  zoom = 1;
  box = null;

  constructor(root, scene) {
    Object.assign(this, { root, scene, contrast: scene.contrast });
    this.controls = CONTROLS.map((name) => root.querySelector(`[name=${name}]`));
  }

  async load() {
    const { scans, reference, rows } = this.scene;
    const layers = [scans[this.contrast], reference, ...rows.map((row) => row.mask)];
    const [scan, ...masks] = await Promise.all(layers.map((url) => loadLayer(url)));
    const { shape, spacing, toWorld, toVoxel, isOriented, isEditable } = scan;
    Object.assign(this, { scan, shape, spacing, toWorld, toVoxel, isOriented, isEditable });
    this.reference = masks[0]?.voxels;
    this.rows = rows.map(({ title }, index) => ({ title, mask: masks[index + 1]?.voxels }));
    this.cursor = shape.map((side) => side >> 1);
    this.centre = shape.map((side) => side / 2);
    for (const control of this.controls) {
      const value = () => (control.type === "range" ? control.valueAsNumber : control.value);
      control.addEventListener("input", () => this.set({ [control.name]: value() }));
    }
  }

  set(changes) {
    Object.assign(this, changes);
    this.cursor = this.cursor.map((at, axis) => clamp(Math.round(at), 0, this.shape[axis] - 1));
    if (changes.zoom) this.centreOnCursor();
    if (changes.contrast || changes.overlay) this.attempt("Loading…", () => this.loadChosenLayers());
    this.frame ??= requestAnimationFrame(() => this.draw());
  }

  centreOnCursor() {
    this.centre = this.shape.map((side, axis) => side / 2 + (this.cursor[axis] - side / 2) * (1 - 1 / this.zoom));
  }

  goTo(cursor) {
    this.set({ cursor, zoom: this.zoom });
  }

  nextContrast() {
    const names = Object.keys(this.scene.scans);
    this.set({ contrast: names[(names.indexOf(this.contrast) + 1) % names.length] });
  }

  async loadChosenLayers() {
    const { contrast } = this;
    const scan = await loadLayer(this.scene.scans[contrast]);
    for (const [index, row] of this.overlay === "probability" ? this.rows.entries() : []) {
      row.probability = (await loadLayer(this.scene.rows[index].probability, Uint8Array))?.voxels;
    }
    if (contrast === this.contrast) this.set({ scan });
  }

  // Shows `doing` while the work runs, and its error if it fails.
  async attempt(doing, work) {
    const status = this.root.querySelector("[data-status]");
    Object.assign(status, { textContent: doing, className: "notice", hidden: false });
    try {
      await work();
      status.hidden = true;
    } catch (error) {
      Object.assign(status, { textContent: error.message, className: "notice error", hidden: false });
    }
  }

  get worldPoint() {
    return transform(this.toWorld, this.cursor).map((at) => Number(at.toFixed(2)));
  }

  draw() {
    this.frame = null;
    for (const pane of this.panes) pane.draw();
    for (const control of this.controls) control.value = this[control.name];
    const { voxels, range: [low, high] } = this.scan;
    const intensity = low + ((high - low) * voxels[offsetOf(this.cursor, this.shape)]) / 65535;
    const place = this.isOriented ? `${this.worldPoint.map(Math.round).join(", ")} mm (RAS) · ` : "";
    this.root.querySelector("[data-readout]").textContent = `${place}intensity ${Number(intensity.toPrecision(4))}`;
    this.root.querySelector("[data-legend]").replaceChildren(...overlayOf(this, this.rows[0]).legend.map(legendEntry));
    clearTimeout(this.linking);
    this.linking = setTimeout(() => this.writeLink(), 300);
  }

  writeLink() {
    const state = new URLSearchParams({ at: this.worldPoint, contrast: this.contrast, overlay: this.overlay });
    history.replaceState(null, "", `#${state}`);
  }

  // False if the link names no point.
  followLink() {
    const state = new URLSearchParams(location.hash.slice(1));
    for (const select of this.controls.filter((control) => control.options)) {
      const value = state.get(select.name);
      if ([...select.options].some((option) => option.value === value)) this.set({ [select.name]: value });
    }
    const point = (state.get("at") ?? "").split(",").map(Number);
    const isPoint = point.length === 3 && point.every(Number.isFinite);
    if (isPoint) this.goTo(transform(this.toVoxel, point));
    return isPoint;
  }
}

function legendEntry([text, colour]) {
  const swatch = Object.assign(document.createElement("span"), { className: "swatch" });
  swatch.style.background = `rgb(${colour})`;
  const entry = document.createElement("span");
  entry.append(swatch, text);
  return entry;
}
