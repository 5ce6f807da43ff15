import { Row } from "./row.js";

/** The rows shown so far, and which is on screen. Past the last, the desk is waiting or finished. */
export class Trail {
  #rows = [];
  #at = 0;

  get row() {
    return this.#rows[this.#at];
  }

  get atStart() {
    return this.#at === 0;
  }

  has(id) {
    return this.#rows.some((row) => row.id === id);
  }

  ids(matches) {
    return this.#rows.filter(matches).map((row) => row.id);
  }

  step(by) {
    this.#at += by;
  }

  goTo(row) {
    this.#at = this.#rows.indexOf(row);
  }

  /** Past the last row, go on with the first of these cards that is new. */
  takeFrom(cards) {
    const card = !this.row && cards.find((card) => !this.has(card.id));
    if (card) this.#rows.push(new Row(card));
  }

  /** The server then deals these rows afresh. */
  forget(matches) {
    this.#at -= this.#rows.slice(0, this.#at).filter(matches).length;
    this.#rows = this.#rows.filter((row) => !matches(row));
  }
}
