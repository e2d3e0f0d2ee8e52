// The whole list of concepts, under a photo's toggles. Typing narrows it, and a choice becomes a toggle.
const MOST_LISTED = 300;
const picker = document.querySelector("[data-concept-picker]");
const input = picker?.querySelector("[name=added]");
const list = picker?.querySelector("[data-all-concepts]");
const concepts = picker ? JSON.parse(document.getElementById("concept-names").textContent) : [];

function showMatches() {
  const typed = input.value.split(",").at(-1).trim().toLowerCase();
  const place = (name) => name.toLowerCase().indexOf(typed);
  const matches = concepts.filter((name) => place(name) >= 0).sort((a, b) => place(a) - place(b));
  const button = (name) => Object.assign(document.createElement("button"), { type: "button", textContent: name });
  list.replaceChildren(...matches.slice(0, MOST_LISTED).map(button));
  list.hidden = !concepts.length;
}

function tick(name) {
  let box = [...input.form.querySelectorAll("[name=tag]")].find(({ value }) => value === name);
  if (!box) {
    box = Object.assign(document.createElement("input"), { type: "checkbox", name: "tag", value: name });
    picker.querySelector("[data-toggles]").appendChild(document.createElement("label")).append(box, ` ${name}`);
  }
  box.checked = true;
  input.value = input.value.slice(0, input.value.lastIndexOf(",") + 1);
  input.focus();
}

function moveFocus(event) {
  const { target, key } = event;
  if (key === "Escape") {
    list.hidden = true;
    target.blur();
    return;
  }
  const steps = target === input
    ? { ArrowDown: list.firstElementChild }
    : { ArrowRight: target.nextElementSibling, ArrowDown: target.nextElementSibling, ArrowLeft: target.previousElementSibling, ArrowUp: input };
  if (!steps[key]) return;
  event.preventDefault();
  steps[key].focus();
}

if (picker) {
  for (const type of ["focus", "input"]) input.addEventListener(type, showMatches);
  for (const element of [input, list]) element.addEventListener("keydown", moveFocus);
  list.addEventListener("click", ({ target }) => target.matches("button") && tick(target.textContent));
}
