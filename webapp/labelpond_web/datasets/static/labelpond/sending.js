// The client of the upload protocol in docs/importing.md.

const SMALLEST_CHUNK = 2 ** 18;
const LARGEST_CHUNK = 2 ** 25;
const CHUNK_MS = 2000;
const SILENCE_MS = 60_000;
const RETRY_MS = 2000;
const PASSING_FAULTS = [408, 429, 502, 503, 504];

class Dropped extends Error {}
class TooLarge extends Error {}

export async function send(url, files, { signal, onProgress, onWaiting }) {
  const manifest = files.map(({ path, file }) => [path, file.size, file.lastModified]);
  let upload = await request(url, { method: "POST", body: JSON.stringify({ files: manifest }), signal });
  const read = reader(files);
  let [length, largest] = [4 * SMALLEST_CHUNK, LARGEST_CHUNK];
  while (!upload.page) {
    onProgress(upload.received, upload.size);
    const body = await read(upload.received, upload.received + length);
    const started = performance.now();
    try {
      upload = await request(`${upload.url}?offset=${upload.received}`, { method: "PUT", body, signal });
      length *= performance.now() - started < CHUNK_MS ? 2 : 0.5;
    } catch (error) {
      if (error instanceof TooLarge && length > SMALLEST_CHUNK) largest = length / 2; // a proxy's limit
      else if (error instanceof Dropped) {
        onWaiting();
        length = SMALLEST_CHUNK;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      } else throw error;
    }
    length = Math.max(SMALLEST_CHUNK, Math.min(length, largest));
  }
  return upload;
}

// Reads a range of the files laid end to end. Reading before sending tells a file that has changed
// from a connection that has dropped.
function reader(files) {
  let size = 0;
  const placed = files.map((each) => ({ ...each, start: size, end: (size += each.file.size) }));
  return async (from, to) => {
    const parts = placed.filter(({ start, end }) => start < to && end > from);
    // Slicing costs three times as much as reading a small file, so only the two ends are sliced.
    const slices = parts.map(({ file, start, end }) =>
      from <= start && end <= to ? file : file.slice(Math.max(0, from - start), to - start),
    );
    return new Blob(slices).arrayBuffer().catch(() => {
      throw new Error(`${parts[0].path}, or a file after it, has changed or cannot be read.`);
    });
  };
}

async function request(url, { signal, ...options }) {
  const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value };
  let response, text;
  try {
    const patience = options.method === "PUT" ? [AbortSignal.timeout(SILENCE_MS)] : [];
    response = await fetch(url, { ...options, headers, signal: AbortSignal.any([signal, ...patience]) });
    text = await response.text();
  } catch {
    signal.throwIfAborted();
    throw new Dropped("The server cannot be reached.");
  }
  if (response.redirected) throw new Error("You were signed out. Sign in and choose the same files to go on.");
  if (response.ok) return JSON.parse(text);
  if (response.status === 413) throw new TooLarge("A proxy before the server refuses requests of this size.");
  if (PASSING_FAULTS.includes(response.status)) throw new Dropped("The server cannot be reached.");
  const isExplained = response.headers.get("Content-Type")?.startsWith("text/plain");
  throw new Error(isExplained ? text : `The server refused the upload (${response.status}).`);
}
