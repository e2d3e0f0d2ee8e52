// The brush and the eraser: a disc in a pane's slice or a ball, round in millimetres.
import { PAINTED } from "./mask.js";
import { clamp, lineBetween, strides } from "./volumes.js";

const RANGE_SHARE = 0.15; // how far the first intensity range reaches on each side of the crosshair's

// The corners of the box that reaches this many voxels from a centre, within the volume.
export function around(centre, reach, shape) {
  return [-1, 1].map((side) => centre.map((at, axis) => clamp(at + side * reach[axis], 0, shape[axis] - 1)));
}

export function suggestRange(view, at) {
  const intensity = view.intensityAt(at, view.activePane.contrast);
  const ends = [-1, 1].map((side) => Number((intensity + side * RANGE_SHARE * Math.abs(intensity)).toPrecision(3)));
  [view.control("lowest").value, view.control("highest").value] = ends;
}

export function stroke(editor, pane, start) {
  const { view, mask, locked } = editor;
  const [put, code] = [mask.begin(), (editor.tool === "brush" ? editor.label : 0) + PAINTED];
  const [radius, isInRange] = [view.control("radius").valueAsNumber, rangeOf(view, pane.contrast)];
  const isFlat = !view.control("ball").checked;
  const reach = view.spacing.map((side, axis) => (isFlat && axis === pane.through ? 0 : Math.floor(radius / side)));
  const [[, down, deep], [dx, dy, dz]] = [strides(view.shape), view.spacing];

  function stamp(centre) {
    const [from, to] = around(centre, reach, view.shape);
    for (let z = from[2]; z <= to[2]; z++) {
      for (let y = from[1]; y <= to[1]; y++) {
        for (let x = from[0]; x <= to[0]; x++) {
          const at = x + y * down + z * deep;
          const squared = ((x - centre[0]) * dx) ** 2 + ((y - centre[1]) * dy) ** 2 + ((z - centre[2]) * dz) ** 2;
          if (squared <= radius ** 2 && !locked.includes(mask.voxels[at]) && isInRange(at)) put(at, code);
        }
      }
    }
  }

  let last = start;
  stamp(start);
  return {
    move: (now) => {
      // A scroll during the stroke must not paint the slices in between.
      lineBetween(last.with(pane.through, now[pane.through]), now).forEach(stamp);
      last = now;
      view.set({});
    },
    end: () => editor.changed(),
  };
}

function rangeOf(view, contrast) {
  if (!view.control("limited").checked) return () => true;
  const limit = (name, open) => (view.control(name).value === "" ? open : view.control(name).valueAsNumber);
  const [lowest, highest] = [limit("lowest", -Infinity), limit("highest", Infinity)];
  return (at) => {
    const intensity = view.intensityAt(at, contrast);
    return intensity >= lowest && intensity <= highest;
  };
}
