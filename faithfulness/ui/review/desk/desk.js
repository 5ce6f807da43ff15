import { drawCard, drawEnding, drawOthers } from "./card.js";
import { afterPaint, fill, h } from "./dom.js";
import { Frame } from "./frame.js";
import { commandFor, isComposing, isField, OTHER_TAG_KEYS } from "./keyboard.js";
import { Line } from "./line.js";
import { Offer } from "./offer.js";
import { Outbox } from "./outbox.js";
import { Trail } from "./trail.js";

const desks = new WeakMap();

/** Streamlit calls this with every answer from the server. */
export default function ({ parentElement, data, setStateValue }) {
  if (!desks.has(parentElement)) desks.set(parentElement, new Desk(parentElement, data));
  desks.get(parentElement).receive(data, setStateValue);
}

/** What the reviewer can do, and what follows from it. */
class Desk {
  trail = new Trail();
  clicked = false; // Whether the mouse, and not the Tab key, put the focus where it is.
  #frame = new Frame(this);
  #line = new Line(() => this.#message(), () => this.#frame.root.isConnected);
  #undoable = [];
  #override = null; // The one just made, for as long as the row after it is on screen.
  #offer = null;
  #paintedAt = Infinity;
  #actedAt = 0;
  #activeAt = Date.now();

  constructor(parent, data) {
    const { root } = this.#frame;
    this.outbox = new Outbox(data.outbox);
    parent.append(root);
    if (!isField(document.activeElement)) this.focus();

    // Not left to Streamlit's clean-up, which it also calls on a live desk when two answers come close together.
    const gone = new AbortController();
    const whileMounted = (work) => (event) => (root.isConnected ? work(event) : gone.abort());
    const listen = (type, work) => addEventListener(type, whileMounted(work), { signal: gone.signal, capture: true });
    listen("keydown", (event) => this.#onKey(event));
    listen("pointerdown", () => (this.clicked = true));
    listen("input", () => (this.#activeAt = Date.now()));
    listen("beforeunload", (event) => this.outbox.steps.length && event.preventDefault());
    const timer = setInterval(whileMounted(() => this.#tick()), 250);
    gone.signal.onabort = () => clearInterval(timer);
  }

  get row() {
    return this.trail.row;
  }

  get ending() {
    return this.#line.inStep ? this.data.ending || this.data.error : "";
  }

  /** The ids of other tags that have a key. In a blind view, their order tells nothing. */
  get offered() {
    if (!this.row) return [];
    const { tags, blind } = this.data;
    const named = this.row.rejected.map((tag) => +Object.keys(tags).find((id) => tags[id] === tag.better));
    const better = named.filter((id) => id && !(id in this.row.draft.verdicts));
    const best = [...new Set([...better, ...this.row.suggested])].slice(0, OTHER_TAG_KEYS.length);
    return blind ? best.sort((a, b) => a - b) : best;
  }

  // What the reviewer does

  /** Every key and click passes here. One that was made before the row was painted was not meant for it. */
  act(event, action) {
    this.#activeAt = Date.now();
    this.#actedAt = event.timeStamp;
    if (this.row && event.timeStamp < this.#paintedAt) this.say("ignoredEarly");
    else action();
  }

  flip(tag) {
    if (!tag) return this.say("ignoredNothing");
    this.row.flip(tag);
    this.#drawCard();
  }

  toggle(id) {
    if (!(id in this.data.tags)) return this.say("ignoredNothing");
    this.row.toggle(id);
    this.#drawCard();
  }

  explain() {
    if (!this.row) return this.#sayNoRow();
    const tag = this.row.lastFlipped ?? this.row.rejected[0] ?? this.row.card.tags[0];
    if (!tag) return this.say("ignoredNothing");
    if (!this.row.verdict(tag)) return this.say("ignoredUndecided");
    Object.assign(this.#find(`reason-${tag.id}`), { hidden: false }).focus();
  }

  findTag() {
    if (!this.row) return this.#sayNoRow();
    this.#find("finder").focus();
  }

  confirm() {
    const { row } = this;
    if (!row) return this.#sayNoRow();
    if (row.undecided) return this.say("ignoredUndecided");
    if (row.state === "confirmed") return this.#move(() => this.trail.step(1));
    const before = row.saved;
    const token = this.#post([row.id], { reviews: row.confirm(), complete: row.card.complete ? [row.id] : [] }, () => {
      row.saved = before;
      row.revert();
      this.trail.goTo(row);
    });
    const tag = row.overridden.includes(row.lastFlipped) ? row.lastFlipped : row.overridden[0];
    this.#move(() => this.trail.step(1));
    if (tag) this.#override = { token, feedback: row.id, tag: tag.id, verdict: row.verdict(tag) };
  }

  skip() {
    const { row } = this;
    if (!row) return this.#sayNoRow();
    const { skipped, draft } = row;
    const restore = () => this.trail.goTo(Object.assign(row, { skipped, draft }));
    this.#undoable.push({ rows: [row.id], restore });
    if (row.saved) row.revert();
    else row.skipped = true;
    this.#move(() => this.trail.step(1));
  }

  unskip() {
    this.#move(() => this.#forget((row) => row.skipped));
  }

  /** Have the rows dealt again on which another review differs, now showing both. */
  reopen() {
    this.#move(() => this.#forget((row) => this.data.unsettled.includes(row.id)));
  }

  back() {
    if (this.trail.atStart) return this.say("ignoredNothing");
    this.#move(() => this.trail.step(-1));
  }

  undo() {
    const last = this.#undoable.pop();
    if (!last) return this.say("ignoredNothing");
    if (last.token) this.outbox.add(last.rows, { undoes: last.token });
    this.#move(last.restore);
    this.say("undone");
  }

  /** Give the ticked similar rows the verdict of the override before them. */
  settle() {
    const rows = this.#offer?.ticked;
    if (!rows?.length) return this.say("ignoredNothing");
    const unseen = this.#offer.unseen(this.#actedAt);
    if (unseen) {
      unseen.scrollIntoView({ block: "center" });
      return this.say("ignoredUnseen");
    }
    const { tag, verdict } = this.#override;
    const reviews = rows.map(({ id, statement }) => ({ feedback: id, tag, verdict, statement }));
    const ids = rows.map(({ id }) => id);
    // A row that has come up since shows the verdict that is being taken back.
    this.#post(ids, { reviews }, () => this.#forget((shown) => ids.includes(shown.id)));
    this.closeOffer();
    this.say("settled", { count: rows.length });
  }

  closeOffer() {
    if (this.#offer?.element.contains(this.#focused)) this.focus();
    this.#offer?.remove();
    this.#offer = this.#override = null;
    this.#line.announce();
    this.#frame.drawStatus();
  }

  #onKey(event) {
    if (event.key === "Tab") this.clicked = false;
    const typing = isField(event.composedPath()[0]);
    if (typing && event.key === "Escape" && !isComposing(event)) return void setTimeout(() => this.focus());
    const command = commandFor(event, this);
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) this.say("ignoredHeld");
    else this.act(event, command);
  }

  #post(rows, said, restore) {
    const { run, blind, tags } = this.data;
    const token = this.outbox.add(rows, { ...said, run, blind, lastTag: +(Object.keys(tags).at(-1) ?? 0) });
    this.#undoable.push({ token, rows, restore });
    return token;
  }

  /** Undo cannot return to a row that has left the trail. */
  #forget(matches) {
    const ids = this.trail.ids(matches);
    this.#undoable = this.#undoable.filter((step) => !step.rows.every((id) => ids.includes(id)));
    this.trail.forget(matches);
  }

  #move(change) {
    change();
    this.#showRow();
    this.closeOffer();
  }

  // What the server says, and is told

  /** The row on screen stays as it is, whatever has become of its card. */
  receive(data, setStateValue) {
    const translated = this.data?.words.confirm !== data.words.confirm;
    const erased = this.data && this.data.erasures !== data.erasures;
    this.data = data;
    this.#line.heard(data.answers, setStateValue);
    this.outbox.setClock(data.now);
    this.outbox.acknowledge(data.saved);
    if (translated) this.#frame.drawControls();

    if (erased) {
      // Any card may quote what was erased, in a reason.
      this.#undoable = [];
      this.#move(() => this.#forget(() => true));
      this.say("erased");
    } else if (!this.row) {
      this.#showRow();
      if (this.row || !data.answers) this.#line.announce();
    } else if (translated) {
      this.#drawCard();
    } else if (!this.row.others && (this.row.others = data.others?.[this.row.id])) {
      this.#frame.card.querySelector(".others").replaceWith(drawOthers(this, this.row));
    }
    this.#showOffer();
    this.#frame.drawStatus();
  }

  #message() {
    return {
      steps: this.outbox.steps,
      confirmed: this.trail.ids((row) => row.saved),
      skipped: this.trail.ids((row) => row.skipped),
      open: this.trail.ids((row) => !row.saved && !row.skipped),
      onScreen: this.row?.id ?? null,
      override: this.#override,
      idle: Date.now() - this.#activeAt,
    };
  }

  #tick() {
    const unsaved = this.outbox.steps.length;
    const wantsMore = unsaved || this.data.askAgain || !(this.row || this.ending);
    this.#line.tick(wantsMore, unsaved ? 0 : Date.now() - this.#activeAt);
    this.#frame.drawStatus();
    this.#frame.root.classList.toggle("typing", isField(this.#focused ?? document.activeElement));
  }

  // What is on screen

  #showRow() {
    const held = this.#line.silence < this.data.heldFor;
    const cards = held ? (this.data.cards ?? []) : [];
    this.trail.takeFrom(cards.filter((card) => !this.outbox.changes(card.id)));
    const { row } = this;
    if (row) row.others ??= this.data.others?.[row.id];
    this.#drawCard();
    this.#paintedAt = Infinity;
    afterPaint(() => {
      if (this.row === row) this.#paintedAt = Math.min(this.#paintedAt, performance.now());
    });
    if (row && this.#frame.card.getBoundingClientRect().top < 0) this.#frame.root.scrollIntoView();
  }

  #drawCard() {
    const { card } = this.#frame;
    const focused = card.contains(this.#focused) && this.#focused;
    card.replaceChildren(...(this.row ? drawCard(this, this.row) : drawEnding(this)).filter(Boolean));
    if (focused) (this.#find(focused.dataset.focus) ?? this.#frame.root).focus({ preventScroll: true });
  }

  #showOffer() {
    const { offer } = this.data;
    if (this.#offer || !offer || offer.after !== this.#override?.token) return;
    const rows = offer.rows.filter(({ id }) => !this.trail.has(id));
    if (!rows.length) return;
    this.#offer = new Offer(this, this.#override, rows);
    this.#frame.aside.append(this.#offer.element);
  }

  button(label, key, action, properties = {}) {
    const onclick = (event) => {
      if (event.detail) this.focus(); // After a mouse click, Enter still confirms.
      this.act(event, action);
    };
    return h("button", { onclick, "data-focus": key || label, ...properties }, key && h("kbd", {}, key), label);
  }

  say(what, values) {
    this.#frame.toast(fill(this.data.words[what], values));
  }

  #sayNoRow() {
    this.say(this.ending ? "ignoredNothing" : "ignoredEarly");
  }

  focus() {
    this.#frame.root.focus({ preventScroll: true });
  }

  get #focused() {
    return this.#frame.root.getRootNode().activeElement;
  }

  #find(name) {
    return [...this.#frame.card.querySelectorAll("[data-focus]")].find((element) => element.dataset.focus === name);
  }
}
