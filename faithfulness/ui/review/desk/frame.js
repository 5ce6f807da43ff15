import { h } from "./dom.js";

const LATE_MS = 8000;

/** What surrounds the card. It is made once, so that nothing in it moves from under the mouse. */
export class Frame {
  #desk;
  #count = h("span", {});
  #meter = h("progress", {});
  #status = h("span", { className: "status" });
  #trouble = h("p", { className: "note no", role: "alert" });
  #looksRight = h("p", { className: "note yes", role: "status" });
  #toast = h("p", { className: "toast", role: "status" });
  #controls = h("div", { className: "controls" });
  card = h("article", { className: "card" });
  aside = h("aside", {}, this.#controls, this.#trouble, this.#looksRight);

  constructor(desk) {
    this.#desk = desk;
    const progress = h("div", { className: "line progress" }, this.#count, this.#meter, this.#status);
    const columns = h("div", { className: "columns" }, this.card, this.aside);
    this.root = h("section", { tabIndex: -1 }, progress, columns, this.#toast);
  }

  drawControls() {
    const desk = this.#desk;
    const { words } = desk.data;
    this.root.ariaLabel = words.desk;
    this.#controls.replaceChildren(
      desk.button(words.confirm, "Enter", () => desk.confirm(), { className: "primary" }),
      desk.button(words.skip, "S", () => desk.skip()),
      desk.button(words.back, "B", () => desk.back()),
      desk.button(words.reason, "T", () => desk.explain()),
      desk.button(words.undo, "Z", () => desk.undo()),
      h("p", { className: "quiet hint keys-on" }, h("kbd", {}, "1–9"), words.flip),
      h("p", { className: "quiet hint keys-off" }, h("kbd", {}, "Esc"), words.leaveField),
    );
  }

  drawStatus() {
    const { data, outbox } = this.#desk;
    const { words, progress, error } = data;
    if (progress) {
      Object.assign(this.#meter, { max: progress.total || 1, value: progress.done, ariaLabel: progress.words });
      write(this.#count, progress.words);
    }
    const unsaved = outbox.steps.length > 0;
    write(this.#status, unsaved ? words.saving : this.#status.textContent && words.saved);
    const late = unsaved && (error || outbox.delay > LATE_MS);
    write(this.#trouble, [error, late && words.notSaved].filter(Boolean).join(" "));
    const undoing = outbox.steps.some((step) => step.undoes); // That may bring a doubted row back.
    write(this.#looksRight, progress?.looksRight && !undoing ? words.looksRight : "");
  }

  toast(message) {
    this.#toast.textContent = message;
    for (const animation of this.#toast.getAnimations()) animation.cancel();
    this.#toast.animate({ opacity: [0.3, 1, 1, 0], offset: [0, 0.05, 0.9, 1] }, 3000);
  }
}

/** A screen reader says a live region again whenever it is written to. */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
