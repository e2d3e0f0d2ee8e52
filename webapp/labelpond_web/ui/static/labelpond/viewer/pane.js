// One plane of one row, drawn on a 2-D canvas in radiological convention.
import { overlayOf } from "./overlays.js";
import { clamp, strides } from "./volumes.js";

// The volume's axes that run right and down the canvas, and through it. Up is `down` with sign -1.
export const PLANES = [
  { across: 0, down: 1, through: 2, sign: 1, sides: "RLAP" },
  { across: 0, down: 2, through: 1, sign: -1, sides: "RLSI" },
  { across: 1, down: 2, through: 0, sign: -1, sides: "APSI" },
];

export class Pane {
  constructor(element, plane, row, view) {
    Object.assign(this, plane, { row, view });
    this.canvas = element.querySelector("canvas");
    this.slider = element.querySelector("input");
    this.context = this.canvas.getContext("2d");
    [this.width, this.height] = [view.shape[plane.across], view.shape[plane.down]];
    this.slice = new OffscreenCanvas(this.width, this.height).getContext("2d");
    this.slider.max = view.shape[plane.through] - 1;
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

  draw() {
    const { canvas, view } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.slider.value = view.cursor[this.through];
    const { voxels, window: [, top] } = view.scan;
    const [black, gain] = [(view.level - view.width / 2) * top, 255 / (view.width * top)];
    const grey = [0, 0, 0, 255];
    this.paint((at) => grey.fill((voxels[at] - black) * gain, 0, 3), view.zoom < 3);
    const { fill, outlines } = overlayOf(view, this.row);
    if (fill) this.paint(fill, false);
    for (const [mask, colour] of outlines) this.stroke(this.outline(mask), `rgb(${colour})`, 1.5);
    this.drawGuides();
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

  outline(mask) {
    const path = new Path2D();
    const steps = strides(this.view.shape);
    const [right, below] = [steps[this.across], steps[this.down]];
    const edge = (x, y, toX, toY) => (path.moveTo(x, y), path.lineTo(toX, toY));
    this.eachVoxel((at, x, y) => {
      const label = mask[at];
      if (!label) return;
      if (x === 0 || !mask[at - right]) edge(x, y, x, y + 1);
      if (y === 0 || !mask[at - below]) edge(x, y, x + 1, y);
      if (x === this.width - 1 || !mask[at + right]) edge(x + 1, y, x + 1, y + 1);
      if (y === this.height - 1 || !mask[at + below]) edge(x, y + 1, x + 1, y + 1);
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
    const { across, down, canvas, context, view } = this;
    const [x, y] = [view.cursor[across] + 0.5, view.cursor[down] + 0.5];
    this.stroke(new Path2D(`M${x} 0V${this.height}M0 ${y}H${this.width}`), "#8ab4ff66", 1);
    if (view.box) {
      const [from, to] = view.box;
      this.stroke(new Path2D(`M${from[across]} ${from[down]}H${to[across] + 1}V${to[down] + 1}H${from[across]}Z`), "#fff", 1);
    }
    const unit = 12 * devicePixelRatio;
    Object.assign(context, { fillStyle: "#cfdadd", font: `600 ${unit}px system-ui`, textBaseline: "middle" });
    context.fillText(`${view.cursor[this.through] + 1} / ${view.shape[this.through]}`, unit / 2, unit);
    if (!view.isOriented) return;
    const [right, bottom] = [canvas.width, canvas.height];
    const places = [[unit, bottom / 2], [right - unit, bottom / 2], [right / 2, unit], [right / 2, bottom - unit]];
    context.textAlign = "center";
    places.forEach((place, side) => context.fillText(this.sides[side], ...place));
  }
}
