// Volumes are flat typed arrays whose axes run to the patient's left, back and top.

export const strides = ([x, y]) => [1, x, x * y];
export const offsetOf = (point, shape) => strides(shape).reduce((sum, step, axis) => sum + step * point[axis], 0);
export const transform = (affine, [x, y, z]) => affine.map(([a, b, c, d]) => a * x + b * y + c * z + d);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The voxels on the way from one voxel to another, without the first.
export function lineBetween(from, to) {
  const steps = Math.max(...to.map((at, axis) => Math.abs(at - from[axis])));
  const stepTo = (share) => from.map((at, axis) => Math.round(at + (to[axis] - at) * share));
  return Array.from({ length: steps }, (_, step) => stepTo((step + 1) / steps));
}

// The middle of the longest stretch, in the axial slice with the most voxels that `counts`.
export function fullestPoint(counts, [width, height, depth]) {
  let best = { total: 0, point: null };
  for (let z = 0, at = 0; z < depth; z++) {
    let [total, longest, point] = [0, 0, null];
    for (let y = 0; y < height; y++) {
      for (let x = 0, stretch = 0; x < width; x++, at++) {
        stretch = counts(at) ? stretch + 1 : 0;
        if (stretch) total++;
        if (stretch > longest) [longest, point] = [stretch, [x - (stretch >> 1), y, z]];
      }
    }
    if (total > best.total) best = { total, point };
  }
  return best.point;
}
