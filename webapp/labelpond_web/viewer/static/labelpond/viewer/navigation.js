// Mouse, touch and keys. A drag goes to the editor if one of its tools is chosen.
import { clamp } from "./volumes.js";

const move = (view, axis, step) => view.set({ cursor: view.cursor.with(axis, view.cursor[axis] + step) });
const zoom = (view, factor) => view.set({ zoom: clamp(view.zoom * factor, 1, 8) });
const enlarge = ({ view, plane, contrast }) => view.set({ plane, contrast, layout: view.layout === "single" ? "planes" : "single" });

function dragFor(pane, start) {
  const { view } = pane;
  if (start.button === 2) {
    return { move: ({ movementX, movementY }) => view.set({
      width: clamp(view.width + movementX / 200, 0.02, 3),
      level: clamp(view.level + movementY / 200, 0, 2),
    }) };
  }
  if (start.button === 1 || start.shiftKey) {
    const held = pane.positionOf(start);
    return { move: (event) => {
      const now = pane.positionOf(event);
      view.set({ centre: view.centre.map((at, axis) => at + held[axis] - now[axis]) });
    } };
  }
  const tool = view.editor?.startDrag(pane, pane.voxelOf(start));
  if (tool) return { move: (event) => tool.move(pane.voxelOf(event)), end: tool.end };
  return { move: (event) => view.set({ cursor: pane.voxelOf(event) }) };
}

export function navigate(pane) {
  const { canvas, slider, view } = pane;
  let drag = null;
  for (const type of ["focusin", "wheel"]) pane.element.addEventListener(type, () => (view.activePane = pane), { passive: true });
  canvas.addEventListener("pointerdown", (event) => {
    if (drag) return;
    view.activePane = pane;
    canvas.setPointerCapture(event.pointerId);
    drag = dragFor(pane, event);
    drag.move(event);
  });
  canvas.addEventListener("pointermove", (event) => {
    drag?.move(event);
    view.editor?.hover(pane, pane.voxelOf(event));
  });
  canvas.addEventListener("pointerleave", () => view.editor?.hover(null));
  canvas.addEventListener("lostpointercapture", () => {
    drag?.end?.();
    drag = null;
  });
  canvas.addEventListener("dblclick", () => (view.editor?.tool ?? "move") === "move" && enlarge(pane));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (event.ctrlKey) zoom(view, event.deltaY < 0 ? 1.1 : 1 / 1.1);
    else move(view, pane.through, -Math.sign(event.deltaY));
  });
  slider.addEventListener("input", () => move(view, pane.through, slider.valueAsNumber - view.cursor[pane.through]));
}

// The keys work wherever the focus is, unless that control has a use for them.
export function listenToKeys(view) {
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (target.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=range])")) return;
    if (target.matches("[type=range]") && /^(Arrow|Page)/.test(key)) return;
    if (key === " " && !target.matches("canvas, [type=radio]")) return;
    const action = event.ctrlKey || event.metaKey ? commandFor(view, event) : actionFor(view, event);
    if (!action || event.altKey) return;
    event.preventDefault();
    action();
  }, { capture: true });
}

function commandFor({ editor }, { key, shiftKey }) {
  const name = { z: shiftKey ? "redo" : "undo", y: "redo", s: "save" }[key.toLowerCase()];
  return editor && name && (() => editor.view.control(name).click());
}

function actionFor(view, { key, shiftKey }) {
  const pane = view.activePane;
  const contrasts = Object.keys(view.scene.scans);
  const vertical = (step) => (shiftKey ? move(view, pane.down, -step * pane.sign) : move(view, pane.through, step));
  return {
    ArrowUp: () => vertical(1),
    ArrowDown: () => vertical(-1),
    ArrowLeft: () => move(view, pane.across, -1),
    ArrowRight: () => move(view, pane.across, 1),
    PageUp: () => vertical(10),
    PageDown: () => vertical(-10),
    "+": () => zoom(view, 1.25),
    "=": () => zoom(view, 1.25),
    "-": () => zoom(view, 0.8),
    c: () => view.set({ contrast: contrasts[(contrasts.indexOf(view.contrast) + 1) % contrasts.length] }),
    l: () => enlarge(pane),
    Escape: view.root.matches(".filling") && (() => view.control("fill").click()),
    " ": () => view.editor?.useAt(pane, view.cursor),
  }[key];
}
