// What each overlay draws over a row's scan, and its legend.
import { labelsIn } from "./volumes.js";

const OWN = [255, 159, 28];
const OTHER = [46, 230, 200];
const LABELS = [OWN, [88, 166, 255], [190, 130, 255], [255, 92, 138], [150, 220, 70], [255, 230, 90]];

const labelColour = (label) => LABELS[(label - 1) % LABELS.length];

// `fill` gives a voxel's RGBA or nothing; `outlines` are pairs of a mask and a colour.
export function overlayOf(view, row) {
  const { mask, probability } = row;
  const rival = view.rows.find((each) => each !== row);
  const own = view.rows.length > 1 ? "This row's run" : row.title;
  const reference = view.reference ? [[view.reference, OTHER]] : [];
  const referenceKey = view.reference ? [["Reference", OTHER]] : [];
  const outlined = {
    outlines: mask ? [...reference, [mask, OWN]] : reference,
    legend: mask ? [[own, OWN], ...referenceKey] : referenceKey,
  };
  if (view.overlay === "none") return { outlines: [], legend: [] };
  if (view.overlay === "labels" && (mask || view.reference)) {
    const labels = mask ?? view.reference;
    return {
      fill: (at) => labels[at] && [...labelColour(labels[at]), 120],
      outlines: mask ? reference : [],
      legend: [...labelsIn(labels)].sort((a, b) => a - b).map((label) => [`Label ${label}`, labelColour(label)]),
    };
  }
  if (view.overlay === "probability" && probability) {
    return {
      fill: (at) => probability[at] && [255, 60 + 0.6 * probability[at], 20, 0.7 * probability[at]],
      outlines: reference,
      legend: [["Less likely", [255, 90, 20]], ["Certain", [255, 213, 20]], ...referenceKey],
    };
  }
  const other = rival ? rival.mask : view.reference;
  if (view.overlay === "difference" && mask && other) {
    return {
      fill: (at) => !mask[at] !== !other[at] && [...(mask[at] ? OWN : OTHER), 190],
      outlines: [],
      legend: [[`Only in: ${own}`, OWN], [`Only in: ${rival ? "The other run" : "Reference"}`, OTHER]],
    };
  }
  return outlined;
}
