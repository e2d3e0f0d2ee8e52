// Draws the figures that the server embeds, in the current theme's colours.
let plotlyLoaded;

function loadPlotly(src) {
  plotlyLoaded ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  return plotlyLoaded;
}

// Plotly cannot read CSS variables, so the browser resolves them on a real element.
function resolveColours(json, element) {
  const resolve = (key, value) => {
    const isColour = /color/i.test(key) || /^\d+$/.test(key);
    if (!isColour || typeof value !== "string" || !/^var\(--[\w-]+\)$/.test(value)) return value;
    element.style.color = value;
    const { color } = getComputedStyle(element);
    element.style.color = "";
    return color;
  };
  return JSON.parse(json, resolve);
}

const AXIS = {
  automargin: true,
  gridcolor: "var(--line)",
  zerolinecolor: "var(--line-strong)",
  title: { standoff: 10 },
};

const THEME = JSON.stringify({
  paper_bgcolor: "var(--surface)",
  plot_bgcolor: "var(--surface)",
  font: { color: "var(--muted)", family: "Inter, system-ui, sans-serif", size: 12 },
  margin: { l: 10, r: 10, t: 24, b: 10 },
  legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
  hoverlabel: { bgcolor: "var(--surface)", bordercolor: "var(--line-strong)", font: { color: "var(--text)" } },
  modebar: { bgcolor: "var(--surface)", color: "var(--line-strong)", activecolor: "var(--text)" },
  xaxis: AXIS,
  yaxis: AXIS,
});

async function draw(figure) {
  await loadPlotly(figure.dataset.plotly);
  const plot = figure.querySelector("div");
  const { data, layout } = resolveColours(figure.querySelector("script").textContent, figure);
  layout.template = { layout: resolveColours(THEME, figure) };
  await Plotly.newPlot(plot, data, layout, {
    responsive: true,
    displaylogo: false,
    showSendToCloud: false,
    modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
    toImageButtonOptions: { filename: figure.ariaLabel, scale: 2 },
  });
  plot.on("plotly_click", ({ points: [{ customdata }] }) => {
    if (typeof customdata === "string" && customdata.startsWith("/")) location.assign(customdata);
  });
}

export function drawCharts(root) {
  root.querySelectorAll("figure.chart").forEach(draw);
}
