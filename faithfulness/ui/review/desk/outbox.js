/** Steps that the server has not reported saved. They outlive the tab, and the reviewer's next desk sends them. */
export class Outbox {
  #prefix;
  #clockOffset = 0;
  #lastTime = 0;

  constructor(prefix) {
    this.#prefix = prefix;
    // An entry for each step, so that two tabs never write over each other.
    this.steps = Object.keys(localStorage)
      .filter((key) => key.startsWith(prefix))
      .map((key) => JSON.parse(localStorage[key]))
      .sort((a, b) => a.time - b.time);
  }

  /** Steps are dated by the server's clock, like every other review. */
  setClock(serverTime) {
    this.#clockOffset = serverTime - Date.now();
  }

  /** `rows` names the feedback that the step changes. Gives the step's token. */
  add(rows, contents) {
    this.#lastTime = Math.max(this.#lastTime + 1, Date.now() + this.#clockOffset);
    const token = crypto.getRandomValues(new BigUint64Array(2)).join("-");
    const step = { ...contents, rows, token, time: this.#lastTime };
    localStorage.setItem(this.#prefix + token, JSON.stringify(step));
    this.steps = [...this.steps, step];
    return token;
  }

  acknowledge(tokens) {
    for (const token of tokens) localStorage.removeItem(this.#prefix + token);
    this.steps = this.steps.filter((step) => !tokens.includes(step.token));
  }

  /** Whatever the server has dealt of such a feedback is out of date. */
  changes(id) {
    return this.steps.some((step) => step.rows.includes(id));
  }

  /** How many milliseconds the oldest step has waited. */
  get delay() {
    return this.steps.length ? Date.now() + this.#clockOffset - this.steps[0].time : 0;
  }
}
