// The photo browser's selection: by click, by range with Shift, or of all the matches.
const concepts = JSON.parse(document.getElementById("concept-names").textContent);
const conceptList = document.getElementById("concepts");
for (const name of concepts) conceptList.append(new Option("", name));

const form = document.querySelector("[data-selection]");
const all = form?.elements.all;
const boxes = [...(form?.querySelectorAll("[name=photo]") ?? [])];
let anchor = null;

// With "all", photos on other pages stay selected, and those unticked here are left out.
function selectedCount() {
  const ticked = boxes.filter((box) => box.checked).length;
  return all.checked ? Number(all.value) - boxes.length + ticked : ticked;
}

function showSelection() {
  const count = selectedCount();
  const status = form.querySelector("[data-selected]");
  const number = count.toLocaleString("en");
  status.dataset.selected ||= status.textContent;
  status.textContent = count ? `${number} selected` : status.dataset.selected;
  form.querySelector("[data-actions]").classList.toggle("idle", !count);
  const remove = form.querySelector("[value=remove]");
  if (remove) remove.dataset.confirm = count ? `Remove ${number} photo${count === 1 ? "" : "s"} from the dataset? This can be undone.` : "";
}

function selectAll(isSelected) {
  for (const box of [all, ...boxes]) box.checked = isSelected;
  anchor = null;
  showSelection();
}

// Once anything is selected, a click on a photo selects it rather than opening it.
function pick(event) {
  const box = event.target.closest(".pick")?.querySelector("[name=photo]");
  if (!box) return;
  if (event.target !== box) {
    if (event.ctrlKey || event.metaKey || !(event.shiftKey || selectedCount())) return;
    event.preventDefault();
    box.checked = !box.checked;
  }
  const place = boxes.indexOf(box);
  if (event.shiftKey && anchor !== null) {
    for (const other of boxes.slice(Math.min(anchor, place), Math.max(anchor, place) + 1)) other.checked = box.checked;
  }
  anchor = place;
  showSelection();
}

if (all) {
  form.addEventListener("click", pick);
  all.addEventListener("change", () => selectAll(all.checked));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && selectAll(false));
  addEventListener("pageshow", showSelection); // Back restores the ticks
  showSelection();
}
