const AFTER_PAINT_MS = 30;
const APART_MS = 400;
const RESEND_MS = 2000;
const LONGEST_RESEND_MS = 8000;
const HEARTBEAT_MS = 30000;
const AWAY_MS = 600000;

/**
 * When to speak to the server. A message may be lost, so the latest is repeated until it has been answered.
 * A new one makes Streamlit drop the answer that it is working on, so a busy server is given time.
 */
export class Line {
  #compose;
  #isOnPage;
  #setStateValue;
  #timer;
  #sentAt = 0;
  #newsAt = 0;
  #answered = 0;
  #heardAt = 0;
  #patience = RESEND_MS;

  constructor(compose, isOnPage) {
    this.#compose = compose;
    this.#isOnPage = isOnPage;
  }

  /** Whether the server's last word took account of all that the reviewer has done. */
  get inStep() {
    return this.#answered >= this.#newsAt;
  }

  /** Milliseconds since the server's last word. */
  get silence() {
    return Date.now() - this.#heardAt;
  }

  heard(answered, setStateValue) {
    this.#answered = answered;
    this.#heardAt = Date.now();
    this.#setStateValue = setStateValue;
    if (this.#awaitsAnswer) return;
    this.#patience = Math.max(RESEND_MS, this.#patience / 2);
    if (!this.inStep) this.#sendSoon();
  }

  /** There is news. It waits for the answer that is on its way. */
  announce() {
    this.#newsAt = this.#sentAt + 1;
    if (!this.#awaitsAnswer) this.#sendSoon();
  }

  /** The heartbeat renews the reviewer's claims, and brings word of an erasure even to a desk that was left. */
  tick(wantsMore, idle) {
    const eager = !this.inStep || (wantsMore && idle < AWAY_MS);
    if (Date.now() - this.#sentAt <= (eager ? this.#patience : HEARTBEAT_MS)) return;
    if (this.#awaitsAnswer) this.#patience = Math.min(2 * this.#patience, LONGEST_RESEND_MS);
    this.#send();
  }

  get #awaitsAnswer() {
    return this.#answered < this.#sentAt;
  }

  /** Each message makes Streamlit redraw, so it waits for the next row, and quick ones go together. */
  #sendSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#send(), Math.max(AFTER_PAINT_MS, this.#sentAt + APART_MS - Date.now()));
  }

  #send() {
    // A late message would reach the next page, and put this one's filters in its address in place of the project.
    if (!this.#isOnPage()) return;
    clearTimeout(this.#timer);
    this.#sentAt = Math.max(Date.now(), this.#sentAt + 1);
    this.#setStateValue("message", { ...this.#compose(), sentAt: this.#sentAt });
  }
}
