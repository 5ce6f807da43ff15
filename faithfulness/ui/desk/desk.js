// The browser's half of the review desk. Text is only ever added as text nodes, never as HTML.

const OTHER_TAG_KEYS = ["q", "w", "e"];
const RESEND_MS = 2000;
const RENEW_CLAIMS_MS = 60000;
const ACTIVE_MS = 600000;

function h(name, properties, ...children) {
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(properties)) {
    if (key === "role" || key.includes("-")) element.setAttribute(key, value);
    else element[key] = value;
  }
  element.append(...children.flat().filter((child) => child));
  return element;
}

const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const newToken = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

/** Steps that the server has not yet reported saved. They outlive a reload, and a restart of the server. */
class Outbox {
  constructor(name) {
    this.name = name;
    this.steps = JSON.parse(sessionStorage.getItem(name) ?? "[]");
  }

  add(step) {
    const token = newToken();
    this.keep([...this.steps, { ...step, token }]);
    return token;
  }

  acknowledge(tokens) {
    this.keep(this.steps.filter((step) => !tokens.includes(step.token)));
  }

  keep(steps) {
    this.steps = steps;
    sessionStorage.setItem(this.name, JSON.stringify(steps));
  }
}

/** A card that has been on screen, with what the reviewer has made of it so far. */
class Row {
  constructor(card) {
    this.card = card;
    this.reset();
  }

  reset() {
    this.verdicts = new Map(this.card.tags.map((tag) => [tag.id, tag.verdict]));
    this.reasons = new Map();
    this.added = new Set(this.card.added);
    this.everAdded = new Set(this.card.added);
    this.lastFlipped = null;
    this.sent = null;
    this.skipped = false;
  }

  flip(tag) {
    this.verdicts.set(tag.id, this.verdicts.get(tag.id) === "yes" ? "no" : "yes");
    this.lastFlipped = tag;
  }

  toggle(id) {
    if (!this.added.delete(id)) this.added.add(id);
  }

  get rejected() {
    return this.card.tags.filter((tag) => this.verdicts.get(tag.id) === "no");
  }

  /** Other tags to offer. Beside a rejected tag, those of its kind come first. */
  get offered() {
    const kinds = this.rejected.map((tag) => tag.kind);
    const others = this.card.others.filter((other) => kinds.length || other.missed);
    const ranked = others.toSorted((a, b) => kinds.includes(b.kind) - kinds.includes(a.kind));
    return ranked.slice(0, OTHER_TAG_KEYS.length).map((other) => other.id);
  }

  get overridden() {
    return this.card.tags.find((tag) => tag.judge && tag.judge !== this.verdicts.get(tag.id));
  }

  reviews() {
    const feedback = this.card.id;
    const predicted = this.card.tags.map((tag) =>
      review(feedback, tag.id, this.verdicts.get(tag.id), {
        reason: this.reasons.get(tag.id) ?? "",
        statement: tag.statement,
        settles: tag.disputed,
      }),
    );
    const others = [...new Set([...this.everAdded, ...this.added])]
      .filter((id) => !(this.card.added.includes(id) && this.added.has(id) && !this.sent))
      .map((id) => review(feedback, id, this.added.has(id) ? "yes" : "no", { added: true }));
    return [...predicted, ...others];
  }
}

function review(feedback, tag, verdict, more) {
  return { feedback, tag, verdict, reason: "", statement: "", added: false, settles: false, ...more };
}

class Desk {
  trail = []; // The rows shown so far. Past its end, the desk is waiting or finished.
  at = 0;
  undoable = [];
  closedOffers = new Set();
  unticked = new Set();
  painted = false;
  messages = 0;
  sentAt = 0;
  activeAt = Date.now();

  constructor(parent, data) {
    this.outbox = new Outbox(data.storage);
    this.parts = Object.fromEntries(["top", "card", "offer"].map((name) => [name, h("div", { className: name })]));
    this.ignored = h("p", { className: "ignored", role: "status" });
    const { top, card, offer } = this.parts;
    this.root = h("section", { tabIndex: -1, "aria-label": data.words.desk }, top, card, this.ignored, offer);
    parent.append(this.root);
    if (!document.activeElement?.matches("input, textarea")) this.root.focus({ preventScroll: true });

    this.listening = new AbortController();
    const { signal } = this.listening;
    document.addEventListener("keydown", (event) => this.onKey(event), { signal, capture: true });
    window.addEventListener("beforeunload", (e) => this.outbox.steps.length && e.preventDefault(), { signal });
    this.timer = setInterval(() => this.tick(), 500);
  }

  close() {
    this.listening.abort();
    clearInterval(this.timer);
    this.root.remove();
  }

  get row() {
    return this.trail[this.at];
  }

  get offer() {
    const { offer } = this.data;
    return offer && !this.closedOffers.has(offer.after) ? offer : null;
  }

  // Talking to the server

  receive(data, setStateValue) {
    const translated = this.data && this.data.words.confirm !== data.words.confirm;
    this.data = data;
    this.setStateValue = setStateValue;
    this.outbox.acknowledge(data.saved);
    const fresh = this.row && data.cards.find((card) => card.id === this.row.card.id);
    if (!this.row) {
      this.moveTo(this.at);
      if (this.row) this.send();
    } else if (fresh?.others.length && !this.row.card.others.length) {
      // Suggestions that come late are the one thing that may change on the row on screen.
      this.row.card.others = fresh.others;
      this.root.querySelector(".others").replaceWith(this.drawOthers(this.row));
    } else if (translated) this.drawCard();
    this.drawTop();
    this.drawOffer();
  }

  send() {
    this.sentAt = Date.now();
    const onScreen = this.row?.card.id ?? null;
    this.setStateValue("message", { outbox: this.outbox.steps, onScreen, number: ++this.messages });
  }

  tick() {
    const quiet = Date.now() - this.sentAt;
    const waiting = this.outbox.steps.length || this.data.askAgain || (!this.row && !this.data.ending);
    const present = Date.now() - this.activeAt < ACTIVE_MS;
    if ((waiting && quiet > RESEND_MS) || (present && quiet > RENEW_CLAIMS_MS)) this.send();
  }

  // What the reviewer does

  onKey(event) {
    const target = event.composedPath()[0];
    const typing = target.matches?.("input:not([type=checkbox]), textarea, select, [contenteditable]");
    if (typing || event.isComposing || event.keyCode === 229) return;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest?.("[role=dialog], [role=listbox]")) return;
    const key = event.key.toLowerCase();
    if (key === "enter" && target.matches?.("button, a, summary, input")) return; // Its own control's, for Tab users.
    const action = this.actionFor(key);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) this.ignore("ignoredHeld");
    else this.act(action);
  }

  actionFor(key) {
    if (/^[1-9]$/.test(key)) return () => this.flip(this.row?.card.tags[key - 1]);
    if (OTHER_TAG_KEYS.includes(key)) return () => this.toggle(this.row?.offered[OTHER_TAG_KEYS.indexOf(key)]);
    const method = { enter: "confirm", s: "skip", b: "back", z: "undo", t: "explain", a: "settle" }[key];
    return method && (() => this[method]());
  }

  /** Every key and click passes here, so nothing acts on a row that has not been painted. */
  act(action) {
    this.activeAt = Date.now();
    this.ignored.textContent = "";
    if (this.row && !this.painted) this.ignore("ignoredEarly");
    else action();
  }

  ignore(why) {
    this.ignored.textContent = this.data.words[why];
    this.ignored.animate({ opacity: [0.2, 1] }, 200);
  }

  flip(tag) {
    if (!tag) return this.ignore("ignoredNothing");
    this.row.flip(tag);
    this.drawCard();
  }

  toggle(id) {
    if (!id) return this.ignore("ignoredNothing");
    this.row.toggle(id);
    this.drawCard();
  }

  explain() {
    if (!this.row) return this.ignore("ignoredNothing");
    const tag = this.row.lastFlipped ?? this.row.card.tags[0];
    this.row.reasons.set(tag.id, this.row.reasons.get(tag.id) ?? "");
    this.drawCard();
    this.root.querySelector(`[data-focus="reason-${tag.id}"]`).focus();
  }

  confirm() {
    const { row } = this;
    if (!row) return this.ignore(this.data.ending ? "ignoredNothing" : "ignoredEarly");
    if ([...row.verdicts.values()].includes(null)) return this.ignore("ignoredUndecided");
    const reviews = row.reviews();
    if (JSON.stringify(reviews) !== row.sent) {
      this.post(reviews, { passed: [row.card.id], overrode: row.overridden?.id ?? null }, row);
      row.everAdded = new Set([...row.everAdded, ...row.added]);
      row.sent = JSON.stringify(reviews);
      row.skipped = false;
    }
    this.advance(this.at + 1);
  }

  skip() {
    if (!this.row) return this.ignore(this.data.ending ? "ignoredNothing" : "ignoredEarly");
    if (!this.row.sent) {
      this.row.skipped = true;
      this.outbox.add({ kind: "skip", feedback: this.row.card.id });
    }
    this.advance(this.at + 1);
  }

  unskip() {
    this.trail = this.trail.filter((row) => !row.skipped);
    this.outbox.add({ kind: "unskip" });
    this.advance(this.trail.length);
  }

  back() {
    if (this.at === 0) return this.ignore("ignoredNothing");
    this.advance(this.at - 1);
  }

  undo() {
    const last = this.undoable.pop();
    if (!last) return this.ignore("ignoredNothing");
    this.outbox.add({ kind: "undo", of: last.token });
    last.restore();
    this.advance(last.row ? this.trail.indexOf(last.row) : this.at);
  }

  /** Give the ticked similar rows the verdict of the override before them. */
  settle() {
    const { offer } = this;
    const ids = offer?.rows.map((row) => row.id).filter((id) => !this.unticked.has(id));
    if (!ids?.length) return this.ignore("ignoredNothing");
    if (!this.offerPainted) return this.ignore("ignoredEarly");
    const reviews = ids.map((id) => review(id, offer.tag, offer.verdict, { reason: offer.reason }));
    this.post(reviews, { passed: [], overrode: null });
    // Cards already in hand must not show, and then save, the verdict that has just been replaced.
    const cards = [...this.trail.slice(this.at).map((row) => row.card), ...this.data.cards];
    for (const card of cards.filter((card) => ids.includes(card.id))) {
      card.tags.find((tag) => tag.id === offer.tag).verdict = offer.verdict;
    }
    for (const row of this.trail.filter((row) => ids.includes(row.card.id))) row.verdicts.set(offer.tag, offer.verdict);
    this.closedOffers.add(offer.after);
    this.advance(this.at);
  }

  post(reviews, more, row) {
    const token = this.outbox.add({ kind: "review", run: this.data.run, reviews, ...more });
    const before = row?.sent ? row.saved : null;
    if (row) row.saved = structuredClone({ verdicts: row.verdicts, reasons: row.reasons, added: row.added });
    const restore = () => {
      if (before) Object.assign(row, structuredClone(before), { saved: before, sent: "undone" });
      else row?.reset();
    };
    this.undoable.push({ token, row, restore });
  }

  advance(position) {
    this.moveTo(position);
    this.drawTop();
    this.drawOffer();
    // After the paint, so that telling the server never delays the next row.
    requestAnimationFrame(() => setTimeout(() => this.send()));
  }

  moveTo(position) {
    this.at = Math.min(position, this.trail.length);
    if (!this.row) {
      const seen = new Set(this.trail.map((row) => row.card.id));
      const card = this.data.cards.find((card) => !seen.has(card.id));
      if (card) this.trail.push(new Row(card));
    }
    this.drawCard();
    const shown = this.row;
    this.painted = false;
    requestAnimationFrame(() => setTimeout(() => (this.painted ||= this.row === shown)));
  }

  // Drawing

  button(label, key, action, properties = {}) {
    const onclick = (event) => {
      if (event.detail) this.root.focus({ preventScroll: true }); // After a mouse click, Enter still confirms.
      this.act(action);
    };
    const hint = key && h("kbd", {}, key);
    return h("button", { type: "button", onclick, "data-focus": key ?? "", ...properties }, hint, label);
  }

  drawTop() {
    const { done, total, words, error, looksRight } = this.data;
    const unsaved = this.outbox.steps.some((step) => step.kind === "review" || step.kind === "undo");
    const status = unsaved ? words.saving : this.undoable.length || this.everSaved ? words.saved : "";
    this.everSaved ||= unsaved;
    const progress = fill(words.progress, { done: done.toLocaleString(), total: total.toLocaleString() });
    const meter = h("progress", { value: done, max: total || 1, "aria-label": progress });
    this.parts.top.replaceChildren(
      h("div", { className: "progress" }, h("span", {}, progress), meter, h("span", { className: "status" }, status)),
      error ? h("p", { className: "note no", role: "alert" }, fill(words.notSaved, { error })) : "",
      looksRight ? h("p", { className: "note yes" }, words.looksRight) : "",
    );
  }

  drawCard() {
    const focused = this.root.getRootNode().activeElement?.dataset.focus;
    const { row } = this;
    const { words, ending } = this.data;
    const body = row
      ? [
          h("p", { className: "feedback", tabIndex: 0, "data-id": row.card.id }, row.card.feedback),
          row.card.details && h("p", { className: "quiet" }, row.card.details),
          row.card.warning && h("p", { className: "note warning" }, row.card.warning),
          h("ul", {}, row.card.tags.map((tag, index) => this.drawTag(row, tag, index))),
          this.drawOthers(row),
        ]
      : [
          h("p", { className: "feedback ending" }, ending || words.loading),
          ending && this.trail.some((row) => row.skipped) && this.button(words.unskip, null, () => this.unskip()),
        ];
    // Above the row, where they stay put whatever its length.
    const controls = h(
      "div",
      { className: "controls" },
      this.button(words.confirm, "Enter", () => this.confirm(), { className: "primary" }),
      this.button(words.skip, "S", () => this.skip()),
      this.button(words.back, "B", () => this.back()),
      this.button(words.undo, "Z", () => this.undo()),
      this.button(words.reason, "T", () => this.explain()),
      h("span", { className: "quiet" }, h("kbd", {}, "1–9"), words.flip),
    );
    this.parts.card.replaceChildren(controls, h("article", {}, body));
    if (focused) (this.root.querySelector(`[data-focus="${focused}"]`) ?? this.root).focus({ preventScroll: true });
  }

  drawTag(row, tag, index) {
    const { words } = this.data;
    const verdict = row.verdicts.get(tag.id);
    const overridden = tag.judge && verdict && verdict !== tag.judge;
    const reason = h("input", {
      value: row.reasons.get(tag.id) ?? "",
      placeholder: words.why,
      maxLength: 1000,
      "aria-label": `${words.reason}: ${tag.name}`,
      "data-focus": `reason-${tag.id}`,
      oninput: () => row.reasons.set(tag.id, reason.value),
      onkeydown: (event) => {
        const leaving = ["Enter", "Escape"].includes(event.key) && !event.isComposing && event.keyCode !== 229;
        if (leaving) this.root.focus({ preventScroll: true });
      },
    });
    return h(
      "li",
      {},
      this.button(words[verdict ?? "undecided"], index < 9 ? `${index + 1}` : null, () => this.flip(tag), {
        className: `verdict ${verdict ?? ""}`,
        "aria-label": `${tag.name}: ${words[verdict ?? "undecided"]}`,
      }),
      h(
        "div",
        {},
        h(
          "p",
          { className: "name" },
          h("strong", {}, tag.name),
          overridden && h("span", { className: "pill info" }, words.override),
          tag.notes.map((note) => h("span", { className: "pill warning" }, note)),
          h("span", { className: "quiet" }, tag.statement),
        ),
        (tag.judge || tag.judgeSays) &&
          h("p", {}, h("span", { className: "quiet" }, `${words.judge} ${words[tag.judge] ?? ""} `), tag.judgeSays),
        tag.people.map((said) => h("p", { className: "quiet" }, said)),
        (verdict !== tag.verdict || row.reasons.has(tag.id)) && reason,
      ),
    );
  }

  drawOthers(row) {
    const { words, tags } = this.data;
    const names = new Map(tags.map((tag) => [tag.id, tag.name]));
    const { offered } = row;
    const shown = [...new Set([...offered, ...row.added])].filter((id) => names.has(id));
    const taken = new Set([...shown, ...row.card.tags.map((tag) => tag.id)]);
    const chips = shown.map((id) => {
      const on = row.added.has(id);
      const key = OTHER_TAG_KEYS[offered.indexOf(id)]?.toUpperCase();
      const properties = { className: on ? "yes" : "", "aria-pressed": on };
      return this.button(`${on ? "✓" : "+"} ${names.get(id)}`, key, () => this.toggle(id), properties);
    });
    const anyTag = h(
      "select",
      {
        "aria-label": words.addTag,
        onchange: () => {
          this.root.focus({ preventScroll: true });
          this.act(() => this.toggle(Number(anyTag.value)));
        },
      },
      h("option", { value: "" }, words.addTag),
      tags.filter((tag) => !taken.has(tag.id)).map((tag) => h("option", { value: tag.id }, tag.name)),
    );
    const lead = row.rejected.length ? words.shouldHaveBeen : offered.length && words.missed;
    return h("div", { className: "others" }, lead && h("span", { className: "quiet" }, lead), chips, anyTag);
  }

  drawOffer() {
    const { offer } = this;
    const { words, tags } = this.data;
    if (offer?.after === this.offerShown) return;
    this.offerShown = offer?.after;
    this.offerPainted = false;
    this.unticked.clear();
    if (!offer) return this.parts.offer.replaceChildren();
    const tick = ({ id, feedback }) => {
      const onchange = (event) => this.unticked[event.target.checked ? "delete" : "add"](id);
      return h("label", {}, h("input", { type: "checkbox", checked: true, onchange }), feedback);
    };
    const dismiss = () => {
      this.closedOffers.add(offer.after);
      this.drawOffer();
    };
    this.parts.offer.replaceChildren(
      h(
        "article",
        {},
        h("p", {}, h("strong", {}, fill(words.similar, { tag: tags.find((tag) => tag.id === offer.tag)?.name }))),
        offer.rows.map(tick),
        h(
          "div",
          { className: "controls" },
          this.button(`${words.settle} ${words[offer.verdict]}`, "A", () => this.settle()),
          this.button(words.dismiss, null, dismiss),
        ),
      ),
    );
    this.parts.offer.scrollIntoView({ block: "nearest" });
    requestAnimationFrame(() => setTimeout(() => (this.offerPainted = true)));
  }
}

const desks = new WeakMap();

export default function ({ parentElement, data, setStateValue }) {
  if (!desks.has(parentElement)) desks.set(parentElement, new Desk(parentElement, data));
  const desk = desks.get(parentElement);
  desk.receive(data, setStateValue);
  return () => {
    desk.close();
    desks.delete(parentElement);
  };
}
