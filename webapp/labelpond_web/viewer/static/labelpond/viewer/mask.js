// A mask with its labels, and the steps by which it has been edited.

export const PAINTED = 1 << 16; // a voxel's code is its label, plus this if it was set by hand

const rgbOf = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

export class Mask {
  done = []; // steps: { changes: [offset, code before, code after, ...], prompts }
  undone = [];
  #runs = null;

  constructor(voxels, { labels }) {
    this.voxels = voxels;
    this.labels = labels.map((label) => ({ ...label, rgb: rgbOf(label.colour) }));
    this.counts = new Uint32Array(PAINTED);
    for (let at = 0; at < voxels.length; at++) if (voxels[at]) this.counts[voxels[at]]++;
  }

  get present() {
    return this.labels.filter(({ value }) => this.counts[value]);
  }

  get prompts() {
    return this.done.flatMap((step) => step.prompts);
  }

  codeAt(at) {
    return this.voxels[at] | (this.painted?.[at] ? PAINTED : 0);
  }

  // Returns a function that sets a voxel's code, as part of one step that can be undone.
  begin(prompts = []) {
    const step = { changes: [], prompts };
    const join = () => {
      this.done.push(step);
      this.undone = [];
    };
    if (prompts.length) join();
    return (at, code) => {
      const before = this.codeAt(at);
      if (before === code) return;
      if (!step.changes.length && !prompts.length) join();
      step.changes.push(at, before, code);
      this.#set(at, code);
    };
  }

  undo() {
    const step = this.done.pop();
    if (!step) return;
    for (let i = step.changes.length - 3; i >= 0; i -= 3) this.#set(step.changes[i], step.changes[i + 1]);
    this.undone.push(step);
  }

  redo() {
    const step = this.undone.pop();
    if (!step) return;
    for (let i = 0; i < step.changes.length; i += 3) this.#set(step.changes[i], step.changes[i + 2]);
    this.done.push(step);
  }

  // Pairs of a length and a code. It is the same array for as long as the mask is unchanged.
  get runs() {
    if (this.#runs) return this.#runs;
    const { voxels } = this;
    const painted = (this.painted ??= new Uint8Array(voxels.length));
    const runs = [];
    for (let start = 0, at = 0; start < voxels.length; start = at) {
      const [label, isPainted] = [voxels[start], painted[start]];
      while (at < voxels.length && voxels[at] === label && painted[at] === isPainted) at++;
      runs.push(at - start, this.codeAt(start));
    }
    return (this.#runs = Uint32Array.from(runs));
  }

  // Becomes the mask that these runs describe, in one step.
  restore(runs, prompts) {
    const put = this.begin(prompts);
    for (let i = 0, at = 0; i < runs.length; i += 2) for (const end = at + runs[i]; at < end; at++) put(at, runs[i + 1]);
  }

  #set(at, code) {
    const label = code % PAINTED;
    if (this.voxels[at]) this.counts[this.voxels[at]]--;
    if (label) this.counts[label]++;
    this.voxels[at] = label;
    (this.painted ??= new Uint8Array(this.voxels.length))[at] = code >= PAINTED;
    this.#runs = null;
  }
}
