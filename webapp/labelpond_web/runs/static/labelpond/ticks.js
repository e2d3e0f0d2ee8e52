// The leaderboard's ticks outlast filtering, sorting and paging, which all replace its rows.

const form = document.querySelector("#compare");
const key = `ticks ${location.pathname}`;
const isFreshVisit = !location.search && performance.getEntriesByType("navigation")[0]?.type === "navigate";
const ticked = new Set(isFreshVisit ? [] : JSON.parse(sessionStorage.getItem(key)));

function show() {
  sessionStorage.setItem(key, JSON.stringify([...ticked]));
  for (const box of document.querySelectorAll("[form=compare]")) box.checked = ticked.has(box.value);
  form.querySelector("[type=reset]").hidden = !ticked.size;
  form.querySelector("[data-count]").textContent = `${ticked.size} selected`;
}

if (form) {
  document.addEventListener("change", ({ target }) => {
    if (target.form !== form) return;
    if (target.checked) ticked.add(target.value);
    else ticked.delete(target.value);
    show();
  });
  form.addEventListener("reset", () => {
    ticked.clear();
    show();
  });
  form.addEventListener("formdata", ({ formData }) => {
    formData.delete("run");
    for (const run of ticked) formData.append("run", run);
  });
  document.addEventListener("htmx:afterSwap", show);
  show();
}
