// The viewer's state, shared by all its panes and controls.
import { writeLink } from "./link.js";
import { Mask } from "./mask.js";
import { navigate } from "./navigation.js";
import { overlayOf } from "./overlays.js";
import { PLANES, Pane } from "./pane.js";
import { loadLayer } from "./requests.js";
import { attempt } from "./status.js";
import { clamp, offsetOf, transform } from "./volumes.js";

// Each has a control of its name. Level and width are shares of the scan's own window.
const DEFAULTS = { layout: "planes", plane: "axial", overlay: "outline", only: "", level: 0.5, width: 1, zoom: 1 };
const LEVELS = 65535;

export class View extends EventTarget {
  panes = [];
  scans = {}; // the contrasts that have arrived
  box = null; // these three are the editor's marks
  brush = null;
  pendingPrompts = [];

  constructor(root, scene) {
    super();
    this.defaults = { contrast: scene.contrast, ...DEFAULTS };
    Object.assign(this, { root, scene, outlines: scene.outlines }, this.defaults);
    this.controls = Object.keys(this.defaults).map((name) => this.control(name));
  }

  control(name) {
    return this.root.querySelector(`[name=${name}]`);
  }

  async load() {
    const { scans, reference, palette, rows, spacing } = this.scene;
    const layers = [scans[this.contrast], reference, ...rows.map((row) => row.mask)];
    const [scan, known, ...masks] = await Promise.all(layers.map((url) => loadLayer(url)));
    const { shape, toWorld, toVoxel, isOriented, isEditable } = scan;
    Object.assign(this, { shape, toWorld, toVoxel, isOriented, isEditable, spacing: spacing ?? scan.spacing });
    this.scans[this.contrast] = scan;
    this.reference = known && new Mask(known.voxels, palette);
    this.rows = rows.map((row, index) => {
      const voxels = masks[index]?.voxels.slice() ?? new Uint16Array(scan.voxels.length);
      return { title: row.title, probabilityUrl: row.probability, mask: new Mask(voxels, row.palette) };
    });
    this.cursor = shape.map((side) => side >> 1);
    this.centre = shape.map((side) => side / 2);
    for (const control of this.controls) {
      const value = () => (control.type === "range" ? control.valueAsNumber : control.value);
      control.addEventListener("input", () => this.set({ [control.name]: value() }));
    }
    for (const box of this.root.querySelectorAll("[name=outline]")) {
      box.addEventListener("input", () => {
        this.outlines[box.value].isShown = box.checked;
        this.set({ outlines: this.outlines });
      });
    }
  }

  set(changes) {
    Object.assign(this, changes);
    this.cursor = this.cursor.map((at, axis) => clamp(Math.round(at), 0, this.shape[axis] - 1));
    if (changes.zoom && !changes.centre) this.centreOnCursor();
    if (changes.layout || changes.plane) this.arrange();
    if (changes.contrast || changes.overlay || changes.layout || changes.outlines) this.loadChosenLayers();
    this.frame ??= requestAnimationFrame(() => this.draw());
  }

  centreOnCursor() {
    this.centre = this.shape.map((side, axis) => side / 2 + (this.cursor[axis] - side / 2) * (1 - 1 / this.zoom));
  }

  goTo(cursor) {
    this.set({ cursor, zoom: this.zoom });
  }

  // Makes the layout's panes. The keys act on the active one, which was the last to be used.
  arrange() {
    const hadFocus = this.panes.some(({ canvas }) => canvas === document.activeElement);
    const shown = {
      planes: Object.keys(PLANES).map((plane) => [plane]),
      contrasts: Object.keys(this.scene.scans).map((contrast) => [this.plane, contrast]),
      single: [[this.plane]],
    }[this.layout];
    this.root.dataset.layout = this.layout;
    this.panes = [...this.root.querySelectorAll(".planes")].flatMap((holder, row) => {
      const panes = shown.map(([plane, contrast]) => new Pane(plane, this.rows[row], this, contrast));
      holder.replaceChildren(...panes.map((pane) => pane.element));
      return panes;
    });
    this.panes.forEach(navigate);
    this.activePane = this.panes.find((pane) => pane.plane === this.plane);
    if (hadFocus) this.activePane.canvas.focus({ preventScroll: true });
  }

  loadChosenLayers() {
    const wanted = this.panes.filter(({ contrast }) => !this.scans[contrast]).map(({ contrast }) => async () => {
      this.scans[contrast] = await loadLayer(this.scene.scans[contrast]);
    });
    for (const row of this.overlay === "probability" ? this.rows : []) {
      if (row.probabilityUrl && !row.probability) wanted.push(async () => (row.probability = (await loadLayer(row.probabilityUrl, Uint8Array)).voxels));
    }
    for (const outline of this.outlines) {
      if (outline.isShown && !outline.voxels) wanted.push(async () => (outline.voxels = (await loadLayer(outline.url)).voxels));
    }
    if (wanted.length) attempt("Loading…", () => Promise.all(wanted.map((load) => load().then(() => this.set({})))));
  }

  get worldPoint() {
    return transform(this.toWorld, this.cursor).map((at) => Number(at.toFixed(2)));
  }

  // In the scan's own units, or NaN until the scan has arrived.
  intensityAt(at, contrast) {
    const { voxels, range: [low, high] } = this.scans[contrast] ?? { voxels: [], range: [] };
    return low + ((high - low) * voxels[at]) / LEVELS;
  }

  get legend() {
    return [...new Map(this.rows.flatMap((row) => overlayOf(this, row).legend))];
  }

  draw() {
    this.frame = null;
    for (const pane of this.panes) pane.draw();
    for (const control of this.controls) control.value = this[control.name];
    const intensity = this.intensityAt(offsetOf(this.cursor, this.shape), this.activePane.contrast);
    const facts = this.isOriented ? [`${this.worldPoint.map(Math.round).join(", ")} mm (RAS)`] : [];
    if (!Number.isNaN(intensity)) facts.push(`intensity ${Number(intensity.toPrecision(4))}`);
    this.root.querySelector("[data-readout]").textContent = facts.join(" · ");
    this.root.querySelector("[data-legend]").replaceChildren(...this.legend.map(legendEntry));
    this.dispatchEvent(new Event("drawn"));
    clearTimeout(this.linking);
    this.linking = setTimeout(() => writeLink(this), 300);
  }
}

function legendEntry([text, colour]) {
  const swatch = Object.assign(document.createElement("span"), { className: "swatch" });
  swatch.style.background = `rgb(${colour})`;
  const entry = document.createElement("span");
  entry.append(swatch, text);
  return entry;
}
