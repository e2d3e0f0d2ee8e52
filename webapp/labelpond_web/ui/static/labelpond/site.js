// What every page does: charts, the theme switch, and small behaviours asked for by attribute.
import { drawCharts } from "./charts.js";
import "./drafts.js";
import "./trouble.js";

const MENU_MARGIN = 8;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : prefersDark.matches;
  dataset.theme = isDark ? "light" : "dark";
  document.cookie = `theme=${dataset.theme}; path=/; max-age=31536000; samesite=lax`;
  drawCharts(document);
}

// The clipboard API exists only on HTTPS and localhost; elsewhere the text is left selected.
async function copyBeside(button) {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(text.textContent);
  button.textContent = "Copied";
}

// An element with data-key is clicked by that key, unless the user is typing.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (target.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=range])")) return;
  if (key === "Enter" && target.matches("a, button, summary")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control || event.repeat) return;
  event.preventDefault();
  control.focus({ preventScroll: true });
  control.click();
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-switch-theme]")) switchTheme();
  if (target.closest("[data-go-back]")) history.back();
  if (target.closest("[data-copy]")) copyBeside(target);
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target)) menu.open = false;
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A link within such a form first saves what has been changed. The server then goes on to `then`.
document.addEventListener("click", (event) => {
  const link = event.target.closest("form[data-save-before-links][data-changed] a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const form = link.closest("form");
  const button = Object.assign(document.createElement("button"), { name: "then", value: link.pathname + link.search, hidden: true });
  form.requestSubmit(form.appendChild(button));
  button.remove();
});

document.addEventListener("change", ({ target }) => {
  target.form?.toggleAttribute("data-changed", true);
  if (target.form?.hasAttribute("data-submit-on-change")) target.form.requestSubmit();
  if (!target.dataset.selectAll) return;
  for (const box of target.form.querySelectorAll(`[name="${target.dataset.selectAll}"]`)) box.checked = target.checked;
});

// A menu hangs from its button's right edge, unless that would take it off the screen.
document.addEventListener("toggle", ({ target }) => {
  const list = target.matches("details.menu[open]") && target.lastElementChild;
  if (!list) return;
  list.style.translate = "";
  list.style.translate = `${Math.max(0, MENU_MARGIN - list.getBoundingClientRect().left)}px`;
}, true);

document.addEventListener("htmx:afterSettle", ({ target }) => drawCharts(target));
prefersDark.addEventListener("change", () => drawCharts(document));
drawCharts(document);
