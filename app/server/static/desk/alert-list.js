// The alerts that a queue shows. A listed alert keeps its place whatever is decided, and new ones wait to be let in.

import { withQuery } from "../server-source.js";

export class AlertList {
  /** Null until the first page has come. */
  alerts = null;
  counts = {};
  now = 0;
  /** The cursor of the page after those listed. */
  next = null;
  #source;
  #query;
  #onChange;
  #signal;
  /** The first page, as the server last gave it. */
  #first = { alerts: [] };
  #decidedAt = new Map();

  constructor(source, query, onChange, signal) {
    this.#source = source;
    this.#query = query;
    this.#onChange = () => signal.aborted || onChange();
    this.#signal = signal;
    source.watchAlerts(query, (page, askedAt) => this.#polled(page, askedAt), signal);
  }

  find(id) {
    return this.alerts?.find((alert) => alert.id === id);
  }

  /** Those that the server has and the list does not. */
  get waiting() {
    const listed = new Set(this.alerts?.map(({ id }) => id));
    return this.#first.alerts.filter(({ id }) => !listed.has(id));
  }

  /** Lets the new alerts in, each above the first listed one that the server puts after it. */
  admit() {
    let before = this.alerts.length;
    for (const alert of this.#first.alerts.toReversed()) {
      const index = this.alerts.findIndex(({ id }) => id === alert.id);
      if (index < 0) this.alerts.splice(before, 0, alert);
      else before = index;
    }
  }

  async loadMore() {
    const after = this.next;
    const page = await this.#source.get(withQuery("alerts", { ...this.#query, after }), this.#signal);
    if (after !== this.next) return;
    this.alerts.push(...page.alerts.filter(({ id }) => !this.find(id)));
    this.next = page.next;
    this.#onChange();
  }

  async decide(ids, decision) {
    const alerts = ids.map((id) => this.find(id));
    try {
      for (const { id, state, decision: made } of await this.#source.decide(ids, decision)) {
        Object.assign(this.find(id), { state, decision: made });
        this.#decidedAt.set(id, performance.now());
      }
    } finally {
      for (const alert of alerts) alert.saving = false;
      this.#onChange();
    }
  }

  /** Reads one alert again, which a colleague may have decided, or which may be gone with its game or its account. */
  async check(id) {
    const askedAt = performance.now();
    try {
      this.#update(await this.#source.get(`alerts/${encodeURIComponent(id)}`, this.#signal), askedAt);
    } catch (error) {
      // Any other failure shows in the notice, and the alert is checked again when it is next chosen.
      if (error.status === 404) Object.assign(this.find(id), GONE);
    }
    this.#onChange();
  }

  #polled(page, askedAt) {
    const present = new Set(page.alerts.map(({ id }) => id));
    const left = this.#first.alerts.filter(({ id }) => !present.has(id) && this.find(id));
    [this.#first, this.counts, this.now] = [page, page.counts, page.now];
    if (!this.alerts?.length) [this.alerts, this.next] = [[...page.alerts], page.next];
    for (const alert of page.alerts) this.#update(alert, askedAt);
    for (const { id } of left) this.check(id);
    this.#onChange();
  }

  /** An answer that was asked for before a decision is older than it. */
  #update(alert, askedAt) {
    if (askedAt > (this.#decidedAt.get(alert.id) ?? 0)) Object.assign(this.find(alert.id) ?? {}, alert);
  }
}

const GONE = {
  state: "removed",
  name: "Removed",
  account: null,
  text: "",
  spans: [],
  context: [],
  decision: null,
  offences: 0,
};
