// Saving the edited mask, keeping it in the browser until then, and the page's part in that:
// - a link or form with data-needs-saved-mask saves first, and then acts on that edit;
// - an element with data-follows-edit and an id is fetched again after each save.
import { readDraft, writeDraft } from "./drafts.js";
import { post, request, textOf } from "./requests.js";
import { attempt, note } from "./status.js";

export const deflated = (array) => new Response(new Blob([array]).stream().pipeThrough(new CompressionStream("deflate"))).blob();

// What tells one state of a mask from another, also in the middle of a stroke.
const stateOf = ({ done }) => [done.at(-1), done.at(-1)?.changes.length];

export class Saving {
  savedState = [undefined, undefined];
  isKept = true; // in the browser, if not on the server

  constructor(editor) {
    Object.assign(this, { editor, mask: editor.mask, key: `${editor.root.dataset.user}-${editor.urls.draft}` });
    editor.view.control("save").addEventListener("click", () => this.save());
    addEventListener("beforeunload", (event) => this.isNeeded && !this.isKept && event.preventDefault());
    for (const type of ["click", "submit"]) document.addEventListener(type, (event) => this.saveFirst(event), { capture: true });
  }

  get isNeeded() {
    return stateOf(this.mask).some((part, index) => part !== this.savedState[index]);
  }

  async restoreDraft() {
    const draft = await readDraft(this.key).catch(() => null);
    if (!draft) return;
    this.mask.restore(draft.runs, draft.prompts);
    if (this.isNeeded) note("Your unsaved changes are back. Undo discards them.");
    this.editor.changed();
  }

  keepDraft() {
    const turn = (this.turn = {});
    this.isKept = false;
    // After the frame that shows the change, since encoding the mask takes a moment.
    requestAnimationFrame(() => setTimeout(async () => {
      if (turn !== this.turn) return;
      const draft = this.isNeeded && { runs: this.mask.runs, prompts: this.mask.prompts };
      const isWritten = await writeDraft(this.key, draft).then(() => true, () => false);
      this.isKept = isWritten && turn === this.turn;
    }));
  }

  // Gives false if it failed. Painting may go on meanwhile, and is then still unsaved.
  save() {
    return this.editor.inTurn(() => attempt("Saving…", async () => {
      if (this.isNeeded) {
        const state = stateOf(this.mask);
        const response = await post(this.editor.urls.save, { mask: await deflated(this.mask.runs) });
        this.savedState = state;
        this.editor.changed();
        const url = new URL(location);
        url.searchParams.set("edit", JSON.parse(textOf(response)).edit);
        history.replaceState(null, "", url);
        this.isPageStale = true;
      }
      if (this.isPageStale) await this.refreshPage();
    }));
  }

  async refreshPage() {
    const fresh = new DOMParser().parseFromString(textOf(await request(location.href, { headers: { Accept: "text/html" } })), "text/html");
    for (const old of document.querySelectorAll("[data-follows-edit]")) {
      const part = fresh.getElementById(old.id);
      old.replaceWith(part);
      htmx.process(part);
      htmx.trigger(part, "htmx:afterSettle"); // draws its charts
    }
    this.isPageStale = false;
  }

  async saveFirst(event) {
    const { type, target, submitter } = event;
    const element = target.closest(`${type === "click" ? "a" : "form"}[data-needs-saved-mask]`);
    if (!element || !(this.isNeeded || this.isPageStale || this.editor.waiting)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (this.isSavingFirst) return;
    this.isSavingFirst = true;
    const isSaved = await this.save();
    this.isSavingFirst = false;
    if (!isSaved) return;
    const fresh = document.getElementById(element.id);
    if (type === "click") fresh.click();
    else fresh.requestSubmit(fresh.querySelector(`[value="${submitter.value}"]`));
  }
}
