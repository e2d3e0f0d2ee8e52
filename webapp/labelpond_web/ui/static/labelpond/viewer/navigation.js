// Mouse, touch and keys on a pane. A drag goes to the editor if one of its tools is chosen.
import { clamp } from "./volumes.js";

export function navigate(pane, view, editor) {
  const { canvas, slider } = pane;
  const move = (axis, step) => view.set({ cursor: view.cursor.with(axis, view.cursor[axis] + step) });
  const zoom = (factor) => view.set({ zoom: clamp(view.zoom * factor, 1, 8) });

  function dragFor(start) {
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
    return editor?.startDrag(pane, pane.voxelOf(start)) ?? { move: (event) => view.set({ cursor: pane.voxelOf(event) }) };
  }

  let drag = null;
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    drag = dragFor(event);
    drag.move(event);
  });
  canvas.addEventListener("pointermove", (event) => drag?.move(event));
  canvas.addEventListener("lostpointercapture", () => {
    drag?.end?.();
    drag = null;
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (event.ctrlKey) zoom(event.deltaY < 0 ? 1.1 : 1 / 1.1);
    else move(pane.through, -Math.sign(event.deltaY));
  });
  canvas.addEventListener("keydown", (event) => {
    const vertical = (step) => (event.shiftKey ? move(pane.down, -step * pane.sign) : move(pane.through, step));
    const action = {
      ArrowUp: () => vertical(1),
      ArrowDown: () => vertical(-1),
      ArrowLeft: () => move(pane.across, -1),
      ArrowRight: () => move(pane.across, 1),
      PageUp: () => vertical(10),
      PageDown: () => vertical(-10),
      "+": () => zoom(1.25),
      "=": () => zoom(1.25),
      "-": () => zoom(0.8),
      c: () => view.nextContrast(),
      " ": () => editor?.dab(pane),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  slider.addEventListener("input", () => move(pane.through, slider.valueAsNumber - view.cursor[pane.through]));
}
