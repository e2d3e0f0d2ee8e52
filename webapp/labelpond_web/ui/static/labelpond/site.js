// What every page does: charts, the theme switch, and small behaviours asked for by attribute.
import { drawCharts } from "./charts.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : prefersDark.matches;
  dataset.theme = isDark ? "light" : "dark";
  document.cookie = `theme=${dataset.theme}; path=/; max-age=31536000; samesite=lax`;
  drawCharts(document);
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-switch-theme]")) switchTheme();
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target)) menu.open = false;
  }
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.hasAttribute("data-submit-on-change")) target.form.requestSubmit();
});

document.addEventListener("htmx:afterSettle", ({ target }) => drawCharts(target));
prefersDark.addEventListener("change", () => drawCharts(document));
drawCharts(document);
