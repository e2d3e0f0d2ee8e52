// Volumes are flat typed arrays whose axes run to the patient's left, back and top.
const fetched = new Map();

export async function request(url, options) {
  const response = await fetch(url, options);
  if (response.redirected) throw new Error("You have been signed out. Sign in again in another tab.");
  if (!response.ok) throw new Error(response.status === 400 ? await response.text() : response.statusText);
  return response;
}

export async function fetchLayer(url, Voxels = Uint16Array) {
  const response = await request(url);
  return { ...JSON.parse(response.headers.get("X-Layer")), voxels: new Voxels(await response.arrayBuffer()) };
}

export function loadLayer(url, Voxels) {
  if (url && !fetched.has(url)) {
    fetched.set(url, fetchLayer(url, Voxels));
    fetched.get(url).catch(() => fetched.delete(url)); // so that the next choice tries again
  }
  return fetched.get(url);
}

export const strides = ([x, y]) => [1, x, x * y];
export const offsetOf = (point, shape) => strides(shape).reduce((sum, step, axis) => sum + step * point[axis], 0);
export const transform = (affine, [x, y, z]) => affine.map(([a, b, c, d]) => a * x + b * y + c * z + d);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const labelSets = new WeakMap();

// A mask's labels, without 0. They are counted once, so whoever paints one adds it.
export function labelsIn(mask) {
  if (!labelSets.has(mask)) {
    const labels = new Set();
    for (let at = 0; at < mask.length; at++) if (mask[at]) labels.add(mask[at]);
    labelSets.set(mask, labels);
  }
  return labelSets.get(mask);
}

// Labels are compared only if both masks have several: a mask with one is the whole lesion.
export function disagreement(a, b) {
  if (labelsIn(a).size > 1 && labelsIn(b).size > 1) return (at) => a[at] !== b[at];
  return (at) => !a[at] !== !b[at];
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
