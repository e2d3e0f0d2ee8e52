// What each overlay draws over a row's scan, and its legend.

const REFERENCE = [70, 140, 255];
const OWN = [255, 159, 28];
const OTHER = [46, 230, 200];
const RELABELLED = [204, 121, 255];

const isDivided = ({ present }) => !present.some(({ meaning }) => meaning === "outline");
const titleOf = ({ name }) => name[0].toUpperCase() + name.slice(1);
const entryOf = (label) => [titleOf(label), label.rgb];

// The labels of this mask that are shown. Two masks' labels are the same thing if their names are.
function shownIn(mask, view) {
  const values = view.only.split(",").map(Number);
  const names = view.rows[0].mask.labels.filter(({ value }) => values.includes(value)).map(({ name }) => name);
  return mask.present.filter(({ name }) => !view.only || names.includes(name));
}

// A table from a mask's values to something about each shown label.
function tableOf(labels, describe) {
  const table = [];
  for (const label of labels) table[label.value] = describe(label);
  return table;
}

function filled(mask, view) {
  const labels = shownIn(mask, view);
  const colours = tableOf(labels, ({ rgb }) => [...rgb, 120]);
  return { fill: (at) => colours[mask.voxels[at]], legend: labels.map(entryOf) };
}

// Gives each voxel's colour where two masks disagree. Labels count only if both tell parts apart.
export function disagreement(own, other, view) {
  const [a, b] = [own, other].map((mask) => tableOf(shownIn(mask, view), ({ name }) => name));
  const isByLabel = !view.only && isDivided(own) && isDivided(other);
  return (at) => {
    const [mine, theirs] = [a[own.voxels[at]], b[other.voxels[at]]];
    if (!mine === !theirs) return isByLabel && mine !== theirs ? RELABELLED : undefined;
    return mine ? OWN : OTHER;
  };
}

export const rivalOf = (view, row) => view.rows.find((each) => each !== row)?.mask ?? view.reference;

// `fill` gives a voxel's RGBA or nothing. An outline has `voxels`, a table of the `values` that it
// encloses, and a `colour`.
export function overlayOf(view, row) {
  const { fill, outlines = [], legend = [] } = masksOverlay(view, row);
  const extras = view.outlines.filter(({ isShown, voxels }) => isShown && voxels);
  return {
    fill,
    outlines: [...extras.map(({ voxels, colour }) => ({ voxels, colour })), ...outlines],
    legend: [...legend, ...extras.map(({ title, colour }) => [title, colour])],
  };
}

function masksOverlay(view, row) {
  const { mask, probability } = row;
  const { overlay, reference } = view;
  const outlineOf = ({ voxels }, labels, colour) => ({ voxels, values: tableOf(labels, () => true), colour });
  const isCompared = reference && (view.scene.isCompared || mask.done.length);
  const beside = isCompared ? [outlineOf(reference, shownIn(reference, view), REFERENCE)] : [];
  const besideKey = isCompared ? [["Reference", REFERENCE]] : [];
  const rival = rivalOf(view, row);
  if (overlay === "none") return {};
  if (overlay === "reference") return filled(reference, view);
  if (overlay === "labels") {
    const { fill, legend } = filled(mask, view);
    return { fill, outlines: beside, legend: [...legend, ...besideKey] };
  }
  if (overlay === "probability" && probability) {
    return {
      fill: (at) => probability[at] && [255, 60 + 0.6 * probability[at], 20, 0.7 * probability[at]],
      outlines: beside,
      legend: [["Less likely", [255, 90, 20]], ["Certain", [255, 213, 20]], ...besideKey],
    };
  }
  if (overlay === "difference") {
    const colourAt = disagreement(mask, rival, view);
    const legend = [["Only in this mask", OWN], [`Only in the ${rival === reference ? "reference" : "other run"}`, OTHER]];
    if (!view.only && [mask, rival].every(isDivided) && mask.labels.length > 1) legend.push(["Another label", RELABELLED]);
    return { fill: (at) => colourAt(at)?.concat(190), legend };
  }
  const labels = shownIn(mask, view);
  return {
    outlines: [...beside, ...labels.map((label) => outlineOf(mask, [label], label.rgb))],
    legend: [...labels.map(entryOf), ...besideKey],
  };
}
