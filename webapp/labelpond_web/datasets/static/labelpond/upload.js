// The upload form: takes dropped or chosen files, and shows how their sending goes.
import { chosenFiles, droppedFiles } from "./picking.js";
import { send } from "./sending.js";

const SPEED_WINDOW_MS = 8000;
const form = document.querySelector("[data-upload]");
const part = (name) => form.querySelector(`[data-${name}]`);
let sending = null;

function bytes(count) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(count, 1)) / 10));
  return `${(count / 1024 ** power).toFixed(power ? 1 : 0)} ${["bytes", "KB", "MB", "GB", "TB"][power]}`;
}

function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function meter() {
  let samples = [];
  return {
    onProgress(sent, size) {
      const now = performance.now();
      samples.push({ now, sent });
      while (samples.length > 2 && now - samples[1].now > SPEED_WINDOW_MS) samples.shift();
      const speed = ((sent - samples[0].sent) / (now - samples[0].now)) * 1000;
      const outlook = speed > 0 ? ` · ${bytes(speed)}/s · ${duration((size - sent) / speed)} left` : "";
      part("status").textContent = `${bytes(sent)} of ${bytes(size)}${outlook}`;
      form.querySelector("progress").value = sent / size;
    },
    onWaiting() {
      samples = [];
      part("status").textContent = "The connection dropped. Trying again…";
    },
  };
}

function show({ isSending, error = "" }) {
  part("drop").hidden = isSending;
  part("sending").hidden = !isSending;
  document.querySelector("[data-unfinished]")?.toggleAttribute("hidden", isSending);
  part("error").hidden = !error;
  part("error").textContent = error;
}

async function upload(finding) {
  if (sending) return;
  sending = new AbortController();
  show({ isSending: true });
  part("title").textContent = "Listing the files";
  part("status").textContent = "";
  try {
    const files = await finding;
    part("title").textContent = `Uploading ${files.length === 1 ? files[0].path : `${files.length.toLocaleString("en")} files`}`;
    const { page } = await send(form.action, files, { signal: sending.signal, ...meter() });
    sending = null;
    form.reset(); // or going back would restore the choice, and send it again
    location.assign(page);
  } catch (error) {
    const wasPaused = sending.signal.aborted;
    sending = null;
    form.reset();
    if (wasPaused) location.reload();
    else show({ isSending: false, error: error.message });
  }
}

form.addEventListener("change", ({ target }) => upload(chosenFiles(target)));
// On a slow connection, files can be chosen before this script arrives.
const chosenEarly = [...form.querySelectorAll("input[type=file]")].find((input) => input.files.length);
if (chosenEarly) upload(chosenFiles(chosenEarly));
part("pause").addEventListener("click", () => sending?.abort());
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    part("drop").classList.toggle("over", type === "dragover");
    if (type === "drop") upload(droppedFiles(event.dataTransfer));
  });
}
addEventListener("beforeunload", (event) => sending && event.preventDefault());
