// The box, brush and eraser. They change the first row's mask, which is saved as a new version.
import { clamp, fetchLayer, labelsIn, offsetOf, request, transform } from "./volumes.js";

export class Editor {
  history = []; // for each change, the former labels by offset

  constructor(root, scene, view) {
    Object.assign(this, { root, scene, view, row: view.rows[0] });
    this.control("undo").addEventListener("click", () => this.undo());
    this.control("save").addEventListener("click", () => view.attempt("Saving…", () => this.save()));
    addEventListener("beforeunload", (event) => this.history.length && event.preventDefault());
  }

  control(name) {
    return this.root.querySelector(`[name=${name}]`);
  }

  get tool() {
    return this.root.querySelector("[name=tool]:checked").value;
  }

  get label() {
    return clamp(Math.round(this.control("label").valueAsNumber) || 1, 1, 65535);
  }

  // Returns a function that sets a voxel's label, as part of one change that can be undone.
  begin() {
    this.row.mask ??= (!this.row.title && this.view.reference?.slice()) || new Uint16Array(this.view.scan.voxels.length);
    this.row.title = "Your edit";
    const [{ mask }, before] = [this.row, new Map()];
    this.history.push(before);
    return (at, label) => {
      if (!before.has(at) && mask[at] !== label) before.set(at, mask[at]);
      mask[at] = label;
      if (label) labelsIn(mask).add(label);
    };
  }

  changed() {
    this.control("undo").disabled = this.control("save").disabled = !this.history.length;
    this.view.set({});
  }

  undo() {
    this.history.pop()?.forEach((label, at) => (this.row.mask[at] = label));
    this.changed();
  }

  startDrag(pane, start) {
    if (this.tool === "move" || pane.row !== this.row) return null;
    if (this.tool === "box") return this.dragBox(pane, start);
    const put = this.begin();
    let last = start;
    return { move: (event) => {
      const now = pane.voxelOf(event);
      const steps = Math.max(1, ...now.map((at, axis) => Math.abs(at - last[axis])));
      for (let step = 1; step <= steps; step++) {
        this.stamp(pane, last.map((at, axis) => Math.round(at + ((now[axis] - at) * step) / steps)), put);
      }
      last = now;
      this.changed();
    } };
  }

  dab(pane) {
    if (!["brush", "eraser"].includes(this.tool) || pane.row !== this.row) return;
    this.stamp(pane, this.view.cursor, this.begin());
    this.changed();
  }

  // A disc in the pane's slice, round in millimetres.
  stamp({ across, down }, centre, put) {
    const { shape, spacing } = this.view;
    const [radius, label] = [this.control("radius").valueAsNumber, this.tool === "brush" ? this.label : 0];
    const reach = spacing.map((side, axis) => (axis === across || axis === down ? Math.floor(radius / side) : 0));
    eachIn(this.around(centre, reach), (point) => {
      const offsets = point.map((at, axis) => (at - centre[axis]) * spacing[axis]);
      if (Math.hypot(...offsets) <= radius) put(offsetOf(point, shape), label);
    });
  }

  around(centre, reach) {
    return [-1, 1].map((side) => centre.map((at, axis) => clamp(at + side * reach[axis], 0, this.view.shape[axis] - 1)));
  }

  // The box is as deep as its longer side, centred on the slice.
  dragBox(pane, start) {
    const { view } = this;
    const move = (event) => {
      const now = pane.voxelOf(event);
      const longest = Math.max(...now.map((at, axis) => Math.abs(at - start[axis]) * view.spacing[axis]));
      const deep = this.around(start, view.spacing.map((side) => Math.round(longest / 2 / side)));
      const corner = (pick, end) => start.map((at, axis) => (axis === pane.through ? deep[end][axis] : pick(at, now[axis])));
      view.set({ box: [corner(Math.min, 0), corner(Math.max, 1)] });
    };
    const end = async () => {
      const { box } = view;
      const isDrawn = [pane.across, pane.down].every((axis) => box[1][axis] - box[0][axis] > 1);
      if (isDrawn) await view.attempt("Segmenting the box…", () => this.segment(box));
      if (view.box === box) view.set({ box: null });
    };
    return { move, end };
  }

  async segment(box) {
    const corners = box.map((corner) => transform(this.view.toWorld, corner));
    const { status, layer } = await this.post(this.scene.boxUrl, JSON.stringify(corners));
    for (let job = { isActive: true }; job.isActive; ) {
      await new Promise((resume) => setTimeout(resume, 200));
      job = await (await request(status)).json();
      if (job.error) throw new Error(job.error);
    }
    const [{ voxels: found }, put, { label }] = [await fetchLayer(layer), this.begin(), this];
    eachIn(box, (point) => {
      const at = offsetOf(point, this.view.shape);
      put(at, found[at] ? this.row.mask[at] || label : 0);
    });
    this.changed();
  }

  async save() {
    const deflated = new Blob([this.row.mask]).stream().pipeThrough(new CompressionStream("deflate"));
    const { edit } = await this.post(this.scene.saveUrl, await new Response(deflated).blob());
    this.history = [];
    const url = new URL(location);
    url.searchParams.set("edit", edit);
    location.replace(url);
  }

  async post(url, body) {
    const headers = { "X-CSRFToken": this.root.dataset.csrf, "Content-Type": "application/octet-stream" };
    return (await request(url, { method: "POST", headers, body })).json();
  }
}

function eachIn([from, to], visit) {
  for (let z = from[2]; z <= to[2]; z++) {
    for (let y = from[1]; y <= to[1]; y++) for (let x = from[0]; x <= to[0]; x++) visit([x, y, z]);
  }
}
