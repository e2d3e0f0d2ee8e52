// The keys of a teaching screen. Space is the checkbox's own, and site.js has Enter and Backspace.
const SHORTEST_LOOK_MS = 300;
const shownAt = performance.now();

const boxes = () => [...document.querySelectorAll("#screen [name=photo]")];
const enlarged = () => document.querySelector(".enlarged");

function move(key) {
  const all = boxes();
  const across = getComputedStyle(document.querySelector(".questions")).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[key];
  const at = all.indexOf(document.activeElement);
  all[at < 0 ? 0 : at + step]?.focus({ focusVisible: true });
}

function enlarge(box) {
  const label = box?.closest("label[data-full]");
  if (label) Object.assign(enlarged(), { src: label.dataset.full, hidden: false });
}

function shrink() {
  if (enlarged()) enlarged().hidden = true;
}

document.addEventListener("keydown", (event) => {
  if (!boxes().length || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (event.key.startsWith("Arrow")) {
    event.preventDefault();
    move(event.key);
    if (!enlarged().hidden) enlarge(document.activeElement);
  } else if (key === "a" || key === "n") {
    for (const box of boxes()) box.checked = key === "a";
  } else if (key === "z" && !event.repeat) {
    enlarge(document.querySelector("#screen label:hover") ?? document.activeElement);
  }
});

// A held or doubled Enter must not answer for a screen that nobody has looked at.
document.addEventListener("keydown", (event) => {
  const isHasty = event.repeat || performance.now() - shownAt < SHORTEST_LOOK_MS;
  if (event.key === "Enter" && isHasty) event.preventDefault();
}, true);

document.addEventListener("keyup", ({ key }) => key.toLowerCase() === "z" && shrink());
addEventListener("blur", shrink);
