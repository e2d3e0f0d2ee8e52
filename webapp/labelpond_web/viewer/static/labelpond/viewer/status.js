// The line over the panes that says what is going on, or what went wrong.

const line = document.querySelector(".viewer [data-status]");
const [text, link] = line.children;
const NOTE_MS = 5000;
let latest = null;

function show(message, style = "", [remedy, target] = []) {
  Object.assign(line, { className: `notice ${style}`, hidden: false });
  text.textContent = message;
  Object.assign(link, { textContent: remedy ?? "", hidden: !remedy, href: typeof target === "string" ? target : "" });
  link.onclick = typeof target === "function" ? (event) => (event.preventDefault(), target()) : null;
  const own = (latest = {});
  return () => (line.hidden ||= latest === own);
}

export function note(message) {
  setTimeout(show(message), NOTE_MS);
}

// Shows `doing` while the work runs. If it fails, shows why, offers to repeat it, and gives false.
export async function attempt(doing, work) {
  const hide = doing ? show(doing) : () => {};
  if (!doing && line.matches(".error")) line.hidden = true;
  try {
    await work();
    hide();
    return true;
  } catch (error) {
    show(error.message, "error", error.remedy ?? ["Try again", () => attempt(doing, work)]);
    return false;
  }
}
