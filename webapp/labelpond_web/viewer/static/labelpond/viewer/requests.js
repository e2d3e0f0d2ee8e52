// Talking to the server, with errors that say what happened and what to do.

export class Trouble extends Error {
  // `remedy` is the text and address of a link.
  constructor(message, remedy) {
    super(message);
    this.remedy = remedy;
  }
}

const UNREACHABLE = "Labelpond cannot be reached. Check your connection, and try again.";
const { dataset } = document.querySelector(".viewer");

function signedOut() {
  const next = new URLSearchParams({ next: location.pathname + location.search });
  return new Trouble("Your sign-in has ended. Unsaved work is kept.", ["Sign in again", `${dataset.signIn}?${next}`]);
}

// Gives the response, with its whole body as `content`.
export async function request(url, options) {
  let response;
  try {
    response = await fetch(url, options);
    response.content = await response.arrayBuffer();
  } catch {
    throw new Trouble(UNREACHABLE);
  }
  if (response.redirected || response.status === 401) throw signedOut();
  if (response.ok) return response;
  if (response.headers.get("Content-Type")?.startsWith("text/plain")) throw new Trouble(textOf(response));
  throw new Trouble(response.status > 501 ? UNREACHABLE : `That did not go through (${response.status}).`);
}

export const textOf = (response) => new TextDecoder().decode(response.content);

export function post(url, parts = {}) {
  const body = new FormData();
  for (const [name, content] of Object.entries(parts)) body.append(name, new Blob([content]));
  // Signing in again in another tab renews the token.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? dataset.csrf;
  return request(url, { method: "POST", headers: { "X-CSRFToken": token }, body });
}

const layers = new Map();

// A layer is fetched once, unless that fails.
export function loadLayer(url, Voxels = Uint16Array) {
  if (url && !layers.has(url)) {
    const layer = request(url).then(({ headers, content }) => ({ ...JSON.parse(headers.get("X-Layer")), voxels: new Voxels(content) }));
    layers.set(url, layer);
    layer.catch(() => layers.delete(url));
  }
  return layers.get(url);
}
