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

  /** The ids of the judge's suggestions that are worth showing. Beside a rejected tag, those of its kind come first. */
  get suggested() {
    const kinds = this.rejected.map((tag) => tag.kind);
    return (this.others ?? [])
      .filter((other) => !(other.id in this.draft.verdicts) && (this.card.complete || kinds.length || other.missed))
      .sort((a, b) => kinds.includes(b.kind) - kinds.includes(a.kind))
      .map((other) => other.id);
  }

  get state() {
    if (!this.saved) return this.skipped ? "skipped" : "open";
    const differs = (tag) =>
      this.verdict(tag) !== this.saved.verdicts[tag.id] || this.reason(tag) !== this.reason(tag, this.saved);
    return this.card.tags.some(differs) || this.#toggled.length ? "changed" : "confirmed";
  }

  /** Take the draft as saved, and give the reviews that say so. A complete review names every right tag. */
  confirm() {
    const { tags, complete, addedByOthers, addedReasons } = this.card;
    const listed = tags.map((tag) => ({
      tag: tag.id,
      verdict: this.verdict(tag),
      reason: this.reason(tag) || (tag.unshownReasons[this.verdict(tag)] ?? ""),
      statement: tag.statement,
      seen: tag.seen,
      added: tag.added,
    }));
    const others = [...new Set([...this.#toggled, ...(complete ? this.draft.added : [])])].map((id) =>
      this.draft.added.includes(id)
        ? { tag: id, verdict: "yes", added: true, reason: addedReasons[id] ?? "" }
        : { tag: id, verdict: "no", added: true, withdraws: !addedByOthers.includes(id) },
    );
    this.saved = structuredClone(this.draft);
    this.skipped = false;
    return [...listed, ...others].map((review) => ({ feedback: this.id, ...review }));
  }

  get #toggled() {
    const [before, now] = [(this.saved ?? this.dealt).added, this.draft.added];
    return [...before, ...now].filter((id) => before.includes(id) !== now.includes(id));
  }
}
