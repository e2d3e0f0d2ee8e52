// The tools. They change the first row's mask: brushes here, and the others on the server.
import { around, stroke, suggestRange } from "./brush.js";
import { post } from "./requests.js";
import { Saving, deflated } from "./saving.js";
import { attempt, note } from "./status.js";
import { lineBetween, offsetOf } from "./volumes.js";

const PROMPTS = ["include", "exclude"];
const NEEDING_PREPARATION = [...PROMPTS, "box"];
const NOT_READY = 202;
const POLL_MS = 150;

export class Editor {
  queue = Promise.resolve(); // each tool starts from what the one before it left
  waiting = 0;

  constructor(view) {
    Object.assign(this, { view, root: view.root, mask: view.rows[0].mask, urls: view.scene.editor });
    this.saving = new Saving(this);
    const on = (name, action) => view.control(name).addEventListener("click", action);
    for (const name of ["undo", "redo"]) on(name, () => this.inTurn(() => (this.mask[name](), this.changed())));
    for (const tool of ["holes", "between"]) on(tool, () => this.use({ tool, points: [view.cursor] }, view.activePane));
    view.control("divide")?.addEventListener("click", () => this.inTurn(() => this.labelOutline()));
    on("limited", ({ target }) => target.checked && suggestRange(view, offsetOf(view.cursor, view.shape)));
    this.root.querySelector("[data-tools]").addEventListener("change", ({ target }) => {
      if (target.name === "tool") this.toolChosen();
    });
    view.addEventListener("drawn", () => this.showState());
  }

  async start() {
    await this.saving.restoreDraft();
    this.root.querySelector("[data-tools]").disabled = false;
    // Someone who has been clicking will go on in the next case, so its preparation starts now.
    if (sessionStorage.getItem("viewer-clicks")) this.prepare().catch(() => {});
  }

  get tool() {
    return this.root.querySelector("[name=tool]:checked").value;
  }

  get label() {
    return Number(this.root.querySelector("[name=label]:checked").value);
  }

  get locked() {
    return [...this.root.querySelectorAll("[name=locked]:checked")].map(({ value }) => Number(value));
  }

  toolChosen() {
    this.hover(null);
    if (!NEEDING_PREPARATION.includes(this.tool) || this.isPrepared) return;
    sessionStorage.setItem("viewer-clicks", "yes");
    attempt("Preparing the click tools…", () => this.prepare());
  }

  async prepare() {
    while ((await post(this.urls.ready)).status === NOT_READY) await new Promise((resume) => setTimeout(resume, POLL_MS));
    this.isPrepared = true;
  }

  changed() {
    this.saving.keepDraft();
    this.showState();
    this.view.set({});
  }

  // A disabled button ignores its key, so this does not wait for the next frame. While a tool is at
  // work there may soon be something to undo or save, and those keys take their turn after it.
  showState() {
    const { view, mask } = this;
    const isBusy = (this.root.ariaBusy = this.waiting > 0);
    view.control("undo").disabled = !isBusy && !mask.done.length;
    view.control("redo").disabled = !isBusy && !mask.undone.length;
    view.control("save").disabled = !isBusy && !this.saving.isNeeded;
    const voxelMl = view.spacing.reduce((volume, side) => volume * side) / 1000;
    for (const figure of this.root.querySelectorAll("[data-volume]")) {
      const count = mask.counts[figure.dataset.volume];
      figure.textContent = view.isOriented ? `${(count * voxelMl).toFixed(1)} ml` : `${count.toLocaleString("en")} pixels`;
    }
  }

  // Gives the chosen label to all that is still only outlined.
  labelOutline() {
    const { mask, label } = this;
    const { value } = mask.labels.find(({ meaning }) => meaning === "outline");
    if (label === value || this.locked.includes(value)) return note("First choose the label that the outline should get.");
    const put = mask.begin();
    for (let at = 0; at < mask.voxels.length; at++) if (mask.voxels[at] === value) put(at, label);
    this.changed();
  }

  hover(pane, centre) {
    const isBrush = pane && ["brush", "eraser"].includes(this.tool);
    if (isBrush || this.view.brush) this.view.set({ brush: isBrush && { pane, centre, radius: this.view.control("radius").valueAsNumber } });
  }

  // Returns what moves and ends the drag, or nothing if it is not the editor's.
  startDrag(pane, start) {
    const { tool } = this;
    if (tool === "move" || pane.row !== this.view.rows[0]) return null;
    if (tool === "box") return this.dragBox(pane, start);
    if (PROMPTS.includes(tool)) return this.dragPrompt(pane, start);
    if (["brush", "eraser"].includes(tool)) return stroke(this, pane, start);
    return { move: () => {}, end: () => this.use({ tool, points: [start] }, pane) };
  }

  useAt(pane, point) {
    const drag = this.startDrag(pane, point);
    drag?.move(point);
    drag?.end();
  }

  dragPrompt(pane, start) {
    const { view } = this;
    const prompt = { tool: this.tool, label: this.label, points: [start] };
    view.pendingPrompts.push(prompt);
    return {
      move: (now) => {
        prompt.points.push(...lineBetween(prompt.points.at(-1), now));
        view.set({});
      },
      end: async () => {
        view.set({ cursor: start });
        await this.use(prompt, pane);
        view.set({ pendingPrompts: view.pendingPrompts.filter((each) => each !== prompt) });
      },
    };
  }

  // The box is as deep as its longer side, centred on the slice.
  dragBox(pane, start) {
    const { view } = this;
    const move = (now) => {
      const longest = Math.max(...now.map((at, axis) => Math.abs(at - start[axis]) * view.spacing[axis]));
      const deep = around(start, view.spacing.map((side) => Math.round(longest / 2 / side)), view.shape);
      const corner = (pick, end) => start.map((at, axis) => (axis === pane.through ? deep[end][axis] : pick(at, now[axis])));
      view.set({ box: [corner(Math.min, 0), corner(Math.max, 1)] });
    };
    const end = async () => {
      const { box } = view;
      if ([pane.across, pane.down].every((axis) => box[1][axis] - box[0][axis] > 1)) await this.use({ tool: "box", points: box }, pane);
      if (view.box === box) view.set({ box: null });
    };
    return { move, end };
  }

  inTurn(work) {
    this.waiting++;
    this.showState();
    return (this.queue = this.queue.then(work).finally(() => (this.waiting--, this.view.set({}))));
  }

  use(action, { contrast, through }) {
    const use = { label: this.label, locked: this.locked, contrast, axis: through, ...action };
    return this.inTurn(() => attempt("", async () => {
      const send = async () => post(this.urls.tool, { use: JSON.stringify({ ...use, earlier: this.mask.prompts }), mask: await deflated(this.mask.runs) });
      let response = await send();
      while (response.status === NOT_READY) response = await this.prepare().then(send);
      this.apply(new Uint32Array(response.content), PROMPTS.includes(use.tool) ? [action] : []);
    }));
  }

  // The changes are runs: a start, a length, and the old and new label. What has been painted
  // since the request was sent no longer has the old label, and stays.
  apply(changes, prompts) {
    const { mask } = this;
    const put = mask.begin(prompts);
    for (let i = 0; i < changes.length; i += 4) {
      const [start, length, before, after] = changes.subarray(i, i + 4);
      for (let at = start; at < start + length; at++) {
        const held = prompts.length ? mask.codeAt(at) : mask.voxels[at];
        if (held === before) put(at, after);
      }
    }
    if (!changes.length) note("That changed nothing. Check the chosen label. Locked and hand-painted voxels stay.");
    this.changed();
  }
}
