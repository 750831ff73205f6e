// Whether what is on the screen is current: a word in the top bar, and a notice that lasts while it is not.

import { h, patch } from "./dom.js";
import { capital, span } from "./format.js";

export class Connection {
  badge = h("span.connection");
  notice = h("p.notice.stale", { hidden: true });
  #cause = h("b", { role: "alert" });
  #age = h("span");
  /** Whoever failed to read, to `{ cause, since }`. `since` is when its data was last current, by this clock. */
  #faults = new Map();

  constructor() {
    this.notice.append(this.#cause, " ", this.#age);
    setInterval(() => this.#faults.size && this.#draw(), 1000);
  }

  failed(reader, cause, since) {
    this.#faults.set(reader, { cause, since });
    this.#draw();
  }

  recovered(reader) {
    this.#faults.delete(reader);
    this.#draw();
  }

  #draw() {
    const faults = [...this.#faults.values()];
    const [fault] = faults;
    this.badge.dataset.status = fault ? "stale" : "online";
    patch(this.badge, fault ? "○ " : "● ", h("span", fault ? "Not current" : "Connected"));
    this.notice.hidden = !fault;
    if (!fault) return patch(this.#cause);
    const since = Math.min(...faults.map(({ since }) => since ?? Infinity));
    patch(this.#cause, `${capital(fault.cause).replace(/\.$/, "")}.`);
    const age = `What you see is ${span((Date.now() - since) / 1000)} old.`;
    patch(this.#age, since < Infinity ? age : "What you see may be out of date.", " Still trying.");
  }
}
