import { OTHER_TAG_KEYS } from "./keyboard.js";

/** A card that has been on screen, with what the reviewer has made of it. The card itself never changes. */
export class Row {
  saved = null; // The draft as it was last confirmed.
  skipped = false;
  lastFlipped = null;
  others = null; // The local judge's suggestions, which may come after the card.

  constructor(card) {
    this.card = card;
    this.id = card.id;
    this.dealt = {
      verdicts: Object.fromEntries(card.tags.map((tag) => [tag.id, tag.verdict])),
      // By tag and then by verdict, since a reason for one verdict is none for the other.
      reasons: Object.fromEntries(card.tags.map((tag) => [tag.id, tag.reasons])),
      added: card.added,
    };
    this.revert();
  }

  revert() {
    this.draft = structuredClone(this.saved ?? this.dealt);
  }

  verdict(tag) {
    return this.draft.verdicts[tag.id];
  }

  reason(tag, draft = this.draft) {
    return draft.reasons[tag.id][draft.verdicts[tag.id]] ?? "";
  }

  explain(tag, reason) {
    this.draft.reasons[tag.id][this.verdict(tag)] = reason.toWellFormed();
  }

  flip(tag) {
    this.draft.verdicts[tag.id] = this.verdict(tag) === "yes" ? "no" : "yes";
    this.lastFlipped = tag;
  }

  toggle(id) {
    const { added } = this.draft;
    this.draft.added = added.includes(id) ? added.filter((other) => other !== id) : [...added, id];
  }

  get undecided() {
    return this.card.tags.some((tag) => !this.verdict(tag));
  }

  get rejected() {
    return this.card.tags.filter((tag) => this.verdict(tag) === "no");
  }

  get overridden() {
    return this.card.tags.filter((tag) => tag.judge && this.verdict(tag) && tag.judge !== this.verdict(tag));
  }

  /** The ids of other tags to offer. Beside a rejected tag, those of its kind come first. */
  get offered() {
    const kinds = this.rejected.map((tag) => tag.kind);
    return (this.others ?? [])
      .filter((other) => kinds.length || other.missed)
      .sort((a, b) => kinds.includes(b.kind) - kinds.includes(a.kind))
      .slice(0, OTHER_TAG_KEYS.length)
      .map((other) => other.id);
  }

  get state() {
    if (!this.saved) return this.skipped ? "skipped" : "open";
    const differs = (tag) =>
      this.verdict(tag) !== this.saved.verdicts[tag.id] || this.reason(tag) !== this.reason(tag, this.saved);
    return this.card.tags.some(differs) || this.#toggled.length ? "changed" : "confirmed";
  }

  /** Take the draft as saved, and give the reviews that say so. */
  confirm() {
    const predicted = this.card.tags.map((tag) => ({
      tag: tag.id,
      verdict: this.verdict(tag),
      reason: this.reason(tag),
      statement: tag.statement,
      settles: tag.disputed,
    }));
    const others = this.#toggled.map((id) => ({
      tag: id,
      verdict: this.draft.added.includes(id) ? "yes" : "no",
      added: true,
    }));
    this.saved = structuredClone(this.draft);
    this.skipped = false;
    return [...predicted, ...others].map((review) => ({ feedback: this.id, ...review }));
  }

  get #toggled() {
    const [before, now] = [(this.saved ?? this.dealt).added, this.draft.added];
    return [...before, ...now].filter((id) => before.includes(id) !== now.includes(id));
  }
}
