import { fill, h } from "./dom.js";

/** Rows like the one just overridden, to be settled together. It keeps track of which have been in view. */
export class Offer {
  #choices;
  #seenAt = new Map();
  #watcher = new IntersectionObserver(
    (entries) => {
      for (const { target, time, intersectionRatio } of entries) {
        if (intersectionRatio >= 0.9 && !this.#seenAt.has(target)) this.#seenAt.set(target, time);
      }
    },
    // Less what Streamlit's header and the controls may cover.
    { threshold: 0.9, rootMargin: "-160px 0px 0px" },
  );

  constructor(desk, override, rows) {
    const { words, tags } = desk.data;
    this.#choices = rows.map((row) => {
      const box = h("input", { type: "checkbox", checked: true });
      const label = h("label", { "data-id": row.id }, box, h("span", {}, row.feedback));
      this.#watcher.observe(label);
      return { row, box, label };
    });
    this.element = h(
      "article",
      { className: "offer" },
      h("p", {}, h("strong", {}, fill(words.similar, { tag: tags[override.tag] }))),
      h(
        "div",
        { className: "line" },
        desk.button(`${words.settle} ${words[override.verdict]}`, "A", () => desk.settle()),
        desk.button(words.dismiss, null, () => desk.closeOffer()),
      ),
      this.#choices.map((choice) => choice.label),
    );
  }

  get ticked() {
    return this.#choices.filter(({ box }) => box.checked).map(({ row }) => row);
  }

  /** The first ticked row that had not been in view by this time. */
  unseen(time) {
    return this.#choices.find(({ box, label }) => box.checked && !(this.#seenAt.get(label) < time))?.label;
  }

  remove() {
    this.#watcher.disconnect();
    this.element.remove();
  }
}
