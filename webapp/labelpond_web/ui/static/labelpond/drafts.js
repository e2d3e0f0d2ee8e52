// Text in a <textarea data-draft="KEY"> outlives swaps, reloads and sign-ins, until its form is sent.

const draftsIn = (root) => [...root.querySelectorAll("[data-draft]")];

function restore(root) {
  for (const box of draftsIn(root)) {
    box.value = sessionStorage.getItem(box.dataset.draft) ?? box.value;
    if (box.value && box.closest("details")) box.closest("details").open = true;
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.dataset.draft) sessionStorage.setItem(target.dataset.draft, target.value);
});

document.addEventListener("htmx:beforeSwap", ({ detail: { requestConfig, isError } }) => {
  if (isError || requestConfig.verb !== "post") return;
  for (const box of draftsIn(requestConfig.elt)) {
    sessionStorage.removeItem(box.dataset.draft);
    box.value = "";
  }
});

// A form with data-sends-drafts leaves the page, so it first sends what is still unsent there.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  const unsent = draftsIn(document).filter((box) => box.value.trim());
  if (!form.hasAttribute("data-sends-drafts") || !unsent.length) return;
  event.preventDefault();
  const send = (source) => htmx.ajax("POST", source.getAttribute("hx-post"), { source, swap: "none" });
  await Promise.allSettled(unsent.map((box) => send(box.form)));
  form.removeAttribute("data-sends-drafts"); // one that failed stays a draft, and holds nothing up
  form.requestSubmit(event.submitter);
});

document.addEventListener("htmx:afterSwap", ({ target }) => restore(target));
restore(document);
