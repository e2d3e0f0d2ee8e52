// The panes as they are on screen, with their legend, as one PNG.

export function saveFigure(view) {
  const { panes, rows, legend } = view;
  for (const pane of panes) pane.draw({ isFigure: true });
  const [{ width, height }, columns] = [panes[0].canvas, panes.length / rows.length];
  const unit = 14 * devicePixelRatio;
  const figure = Object.assign(document.createElement("canvas"), { width: width * columns, height: height * rows.length + 2 * unit });
  const context = figure.getContext("2d");
  context.fillRect(0, 0, figure.width, figure.height);
  panes.forEach(({ canvas }, index) => context.drawImage(canvas, (index % columns) * width, Math.floor(index / columns) * height));
  Object.assign(context, { font: `${unit}px system-ui`, textBaseline: "middle", fillStyle: "#fff" });
  if (rows.length > 1) rows.forEach(({ title }, row) => context.fillText(title, unit / 2, (row + 1) * height - unit));
  let [x, y] = [unit, figure.height - unit];
  for (const [text, colour] of legend) {
    context.fillStyle = `rgb(${colour})`;
    context.fillRect(x, y - unit / 6, unit, unit / 3);
    context.fillStyle = "#fff";
    context.fillText(text, x + 1.5 * unit, y);
    x += 3 * unit + context.measureText(text).width;
  }
  Object.assign(document.createElement("a"), { href: figure.toDataURL(), download: `${view.scene.name}.png` }).click();
  view.set({});
}
