// One plane of one row, drawn on a 2-D canvas in radiological convention.
import { overlayOf } from "./overlays.js";
import { clamp, strides } from "./volumes.js";

// The volume's axes that run right and down the canvas, and through it. Up is `down` with sign -1.
export const PLANES = {
  axial: { across: 0, down: 1, through: 2, sign: 1, sides: "RLAP" },
  coronal: { across: 0, down: 2, through: 1, sign: -1, sides: "RLSI" },
  sagittal: { across: 1, down: 2, through: 0, sign: -1, sides: "APSI" },
};
const PROMPT_COLOURS = { include: "#5cff8a", exclude: "#ff5c5c" };

export class Pane {
  // Without a `contrast` of its own, it shows the view's.
  constructor(plane, row, view, contrast) {
    Object.assign(this, PLANES[plane], { plane, row, view, ownContrast: contrast });
    const ariaLabel = `${plane[0].toUpperCase()}${plane.slice(1)} slice${contrast ? ` of ${contrast.toUpperCase()}` : ""}`;
    this.canvas = Object.assign(document.createElement("canvas"), { tabIndex: 0, role: "img", ariaLabel });
    this.slider = Object.assign(document.createElement("input"), { type: "range", ariaLabel, max: view.shape[this.through] - 1 });
    this.element = document.createElement("div");
    this.element.append(this.canvas, this.slider);
    this.context = this.canvas.getContext("2d");
    [this.width, this.height] = [view.shape[this.across], view.shape[this.down]];
    this.slice = new OffscreenCanvas(this.width, this.height).getContext("2d");
  }

  get contrast() {
    return this.ownContrast ?? this.view.contrast;
  }

  // From voxel coordinates, in which voxel i spans i to i + 1, to the canvas's pixels.
  get toCanvas() {
    const { canvas, across, down, view } = this;
    const [x, y] = [view.spacing[across], view.spacing[down]];
    const scale = view.zoom * Math.min(canvas.width / (this.width * x), canvas.height / (this.height * y));
    return new DOMMatrix()
      .translate(canvas.width / 2, canvas.height / 2)
      .scale(scale * x, scale * y * this.sign)
      .translate(-view.centre[across], -view.centre[down]);
  }

  positionOf(event) {
    const { x, y } = this.toCanvas.inverse().transformPoint({
      x: event.offsetX * devicePixelRatio,
      y: event.offsetY * devicePixelRatio,
    });
    return this.view.cursor.with(this.across, x).with(this.down, y);
  }

  voxelOf(event) {
    return this.positionOf(event).map((at, axis) => clamp(Math.floor(at), 0, this.view.shape[axis] - 1));
  }

  // A figure leaves out the crosshair and the editor's marks.
  draw({ isFigure = false } = {}) {
    const { canvas, view } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.slider.value = view.cursor[this.through];
    const scan = view.scans[this.contrast];
    if (!scan) return this.write(`${this.contrast.toUpperCase()} is not loaded yet`, canvas.width / 2, canvas.height / 2, "center");
    const { voxels, window: [, top] } = scan;
    const [black, gain] = [(view.level - view.width / 2) * top, 255 / (view.width * top)];
    const grey = [0, 0, 0, 255];
    this.paint((at) => grey.fill((voxels[at] - black) * gain, 0, 3), view.zoom < 3);
    const { fill, outlines } = overlayOf(view, this.row);
    if (fill) this.paint(fill, false);
    for (const outline of outlines) this.stroke(this.outline(outline), `rgb(${outline.colour})`, 1.5);
    if (!isFigure) this.drawGuides();
    this.drawCaptions();
  }

  eachVoxel(visit) {
    const steps = strides(this.view.shape);
    const first = this.view.cursor[this.through] * steps[this.through];
    for (let y = 0; y < this.height; y++) {
      for (let x = 0; x < this.width; x++) visit(first + x * steps[this.across] + y * steps[this.down], x, y);
    }
  }

  paint(colourOf, smooth) {
    const image = this.slice.createImageData(this.width, this.height);
    this.eachVoxel((at, x, y) => {
      const colour = colourOf(at);
      if (colour) for (let i = 0; i < 4; i++) image.data[4 * (x + y * this.width) + i] = colour[i];
    });
    this.slice.putImageData(image, 0, 0);
    this.context.setTransform(this.toCanvas);
    this.context.imageSmoothingEnabled = smooth;
    this.context.drawImage(this.slice.canvas, 0, 0);
    this.context.resetTransform();
  }

  outline({ voxels, values }) {
    const path = new Path2D();
    const steps = strides(this.view.shape);
    const [right, below] = [steps[this.across], steps[this.down]];
    const has = values ? (at) => values[voxels[at]] : (at) => voxels[at];
    const edge = (x, y, toX, toY) => (path.moveTo(x, y), path.lineTo(toX, toY));
    this.eachVoxel((at, x, y) => {
      if (!voxels[at] || !has(at)) return;
      if (x === 0 || !has(at - right)) edge(x, y, x, y + 1);
      if (y === 0 || !has(at - below)) edge(x, y, x + 1, y);
      if (x === this.width - 1 || !has(at + right)) edge(x + 1, y, x + 1, y + 1);
      if (y === this.height - 1 || !has(at + below)) edge(x, y + 1, x + 1, y + 1);
    });
    return path;
  }

  stroke(voxelPath, colour, width) {
    const path = new Path2D();
    path.addPath(voxelPath, this.toCanvas);
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width * devicePixelRatio, lineCap: "square" });
    this.context.stroke(path);
  }

  drawGuides() {
    const { across, down, through, view } = this;
    const [x, y] = [view.cursor[across] + 0.5, view.cursor[down] + 0.5];
    this.stroke(new Path2D(`M${x} 0V${this.height}M0 ${y}H${this.width}`), "#8ab4ff66", 1);
    if (this.row !== view.rows[0]) return;
    if (view.box) {
      const [from, to] = view.box;
      this.stroke(new Path2D(`M${from[across]} ${from[down]}H${to[across] + 1}V${to[down] + 1}H${from[across]}Z`), "#fff", 1);
    }
    for (const { tool, points } of [...this.row.mask.prompts, ...view.pendingPrompts]) {
      const here = points.filter((point) => point[through] === view.cursor[through]);
      const dots = here.map((point) => `M${point[across] + 0.5} ${point[down] + 0.5}h0.01`);
      if (dots.length) this.stroke(new Path2D(dots.join("")), PROMPT_COLOURS[tool], points.length > 1 ? 3 : 6);
    }
    if (view.brush?.pane === this) {
      const { centre, radius } = view.brush;
      const ring = new Path2D();
      ring.ellipse(centre[across] + 0.5, centre[down] + 0.5, radius / view.spacing[across], radius / view.spacing[down], 0, 0, 7);
      this.stroke(ring, "#fffa", 1);
    }
  }

  drawCaptions() {
    const { canvas: { width: right, height: bottom }, through, view } = this;
    const unit = 12 * devicePixelRatio;
    this.write(`${view.cursor[through] + 1} / ${view.shape[through]}`, unit / 2, unit, "left");
    this.write(this.contrast.toUpperCase(), right - unit / 2, unit, "right");
    if (!view.isOriented) return;
    const places = [[unit, bottom / 2], [right - unit, bottom / 2], [right / 2, unit], [right / 2, bottom - unit]];
    places.forEach((place, side) => this.write(this.sides[side], ...place, "center"));
  }

  write(text, x, y, textAlign) {
    const font = `600 ${12 * devicePixelRatio}px system-ui`;
    Object.assign(this.context, { fillStyle: "#cfdadd", font, textBaseline: "middle", textAlign }).fillText(text, x, y);
  }
}
