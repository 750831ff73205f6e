// A moderator's corrections of acts. Each is pending from the click until its own prediction comes back.

import { toast } from "../widgets.js";

export class Corrections {
  #send;
  #onChange;
  #waiting = [];
  #sending = Promise.resolve();

  constructor(send, onChange) {
    this.#send = send;
    this.#onChange = onChange;
  }

  /** The act that was last chosen for this line, while it is on its way. */
  pending(n) {
    return this.#waiting.findLast((correction) => correction.n === n)?.act;
  }

  correct(n, act) {
    const correction = { n, act };
    this.#waiting.push(correction);
    this.#onChange();
    // One at a time, so that the last choice is the last to arrive.
    this.#sending = this.#sending
      .then(() => this.#send(n, act))
      .catch((error) => {
        this.#drop(correction);
        toast(`Not corrected: ${error.message}`);
      });
  }

  /** Takes each of the game's predictions. */
  notice({ type, of, act }) {
    const correction = type === "label" && this.#waiting.find(({ n }) => n === of);
    if (!correction || correction.act !== act) return;
    this.#drop(correction);
    toast(`Corrected to ${act}.`);
  }

  #drop(correction) {
    this.#waiting = this.#waiting.filter((other) => other !== correction);
    this.#onChange();
  }
}
