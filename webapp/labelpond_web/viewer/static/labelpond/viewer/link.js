// The address holds all that decides the picture, so that it can be shared.
import { clamp, transform } from "./volumes.js";

const rounded = (number) => Number(number.toFixed(2));

export function writeLink(view) {
  const state = new URLSearchParams({ at: view.worldPoint });
  for (const [name, usual] of Object.entries(view.defaults)) {
    if (view[name] !== usual) state.set(name, typeof usual === "number" ? rounded(view[name]) : view[name]);
  }
  if (view.centre.some((at, axis) => at !== view.shape[axis] / 2)) state.set("centre", view.centre.map(rounded));
  history.replaceState(null, "", `#${state}`);
}

const linked = () => new URLSearchParams(location.hash.slice(1));

// The link's settings that the view's controls can take.
export function linkedSettings(view) {
  const [state, settings] = [linked(), {}];
  for (const { name, options, min, max } of view.controls.filter(({ name }) => state.has(name))) {
    const text = state.get(name);
    if (options && [...options].some(({ value }) => value === text)) settings[name] = text;
    if (!options && Number.isFinite(parseFloat(text))) settings[name] = clamp(parseFloat(text), Number(min), Number(max));
  }
  return settings;
}

function linkedPoint(name) {
  const point = (linked().get(name) ?? "").split(",").map(Number);
  return point.length === 3 && point.every(Number.isFinite) ? point : null;
}

// False if the link names no point.
export function followLink(view) {
  const [point, centre] = [linkedPoint("at"), linkedPoint("centre")];
  view.set(linkedSettings(view));
  if (point) view.goTo(transform(view.toVoxel, point));
  if (centre) view.set({ centre });
  return Boolean(point);
}
