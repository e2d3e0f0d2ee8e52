// The map's points: reading them as the server packs them, and drawing them straight into pixels.
const POINT_BYTES = 14;
const SERIES = 8;
const FAINT = 40; // the opacity, out of 255, of photos that do not match the filters
const REACH_PIXELS = 10;

export function readPoints(buffer) {
  const data = new DataView(buffer);
  const count = buffer.byteLength / POINT_BYTES;
  const [x, y] = [new Uint16Array(count), new Uint16Array(count)];
  const [colour, matches] = [new Uint8Array(count), new Uint8Array(count)];
  for (let index = 0, at = 0; index < count; index++, at += POINT_BYTES) {
    x[index] = data.getUint16(at + 8, true);
    y[index] = data.getUint16(at + 10, true);
    colour[index] = data.getUint8(at + 12);
    matches[index] = data.getUint8(at + 13);
  }
  return { count, x, y, colour, matches, photo: (index) => data.getBigUint64(index * POINT_BYTES, true) };
}

// Grey, then the theme's series, each as one pixel's four bytes.
function palette(element, opacity) {
  const names = ["--line-strong", ...Array.from({ length: SERIES }, (_, index) => `--series-${index + 1}`)];
  const bytes = names.flatMap((name) => {
    element.style.color = `var(${name})`;
    return [...getComputedStyle(element).color.match(/\d+/g).slice(0, 3), opacity];
  });
  return new Uint32Array(Uint8Array.from(bytes).buffer);
}

export function drawPoints(canvas, points, { across, down, left, top }, zoom) {
  const { width, height } = canvas;
  const picture = new ImageData(width, height);
  const pixels = new Uint32Array(picture.data.buffer);
  const size = Math.round(devicePixelRatio * Math.min(Math.max((250 * zoom) / Math.sqrt(points.count), 1.5), 6));
  const palettes = [palette(canvas, FAINT), palette(canvas, 255)];
  // Matches lie over the other photos, and coloured matches over grey ones.
  for (let layer = 0; layer < 3; layer++) {
    for (let index = 0; index < points.count; index++) {
      if (points.matches[index] * (points.colour[index] ? 2 : 1) !== layer) continue;
      const column = Math.round((left + points.x[index] * across) * devicePixelRatio - size / 2);
      const row = Math.round((top + points.y[index] * down) * devicePixelRatio - size / 2);
      if (column < 0 || row < 0 || column + size > width || row + size > height) continue;
      const pixel = palettes[points.matches[index]][points.colour[index]];
      for (let start = row * width + column; start < (row + size) * width; start += width) pixels.fill(pixel, start, start + size);
    }
  }
  return picture;
}

// The id of the photo nearest to a place in CSS pixels, or null if none is near.
export function nearestPoint(points, { across, down, left, top }, x, y) {
  let [nearest, least] = [null, REACH_PIXELS ** 2];
  for (let index = 0; index < points.count; index++) {
    const distance = (left + points.x[index] * across - x) ** 2 + (top + points.y[index] * down - y) ** 2;
    if (distance < least) [nearest, least] = [index, distance];
  }
  return nearest === null ? null : points.photo(nearest);
}
