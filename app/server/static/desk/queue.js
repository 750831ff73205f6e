// A list of alerts beside the chosen one, worked by pointer or by keyboard. No row moves while it is in use.

import { h, isTyping, oneAtATime, patch } from "../dom.js";
import { accountLink, ago, count, gameLink, grouped } from "../format.js";
import { alertWords, kindChip, kindName, toneOf } from "../kinds.js";
import { attempt, empty, toast } from "../widgets.js";
import { AlertList } from "./alert-list.js";
import { appliesTo, decisionChip, DECISIONS, isDecided, keyButton, stands } from "./decisions.js";
import { Detail } from "./detail.js";

// New alerts come in unasked only after this long with no key, click or scroll.
const IDLE_MS = 5000;
const MAX_AT_ONCE = 1000;

const isOpen = ({ state, saving }) => state === "open" && !saving;

export class Queue {
  #source;
  #place;
  #onCounts;
  #query;
  #list;
  #nextWatch;
  #chosen;
  #usedAt = performance.now();
  /** The ids of each decision made here, for undoing them in turn. */
  #made = [];
  /** Whether the moderator has chosen an alert since their last decision. */
  #soughtOut = true;
  /** Decisions and undoing go out one at a time, in the order of their keys. */
  #sending = Promise.resolve();
  #detail = new Detail(this);
  #bar = h("header.card-head.queue-bar");
  #rows = h("ol.queue", { "aria-label": "Alerts" });
  #foot = h("div");
  element = h("div.desk", h("section.card", this.#bar, this.#rows, this.#foot), this.#detail.element);

  /** `onCounts` is given how many alerts of each kind match. */
  constructor(source, signal, place, onCounts = () => {}) {
    [this.#source, this.#place, this.#onCounts] = [source, place, onCounts];
    this.#nextWatch = oneAtATime(signal);
    this.#chosen = place.memory.alert;
    addEventListener("keydown", (event) => this.#key(event), { signal });
    for (const input of ["keydown", "pointermove", "pointerdown", "scroll"])
      addEventListener(input, () => (this.#usedAt = performance.now()), { signal, passive: true });
  }

  /** Starts afresh with the alerts that match `query`. */
  ask(query = this.#query) {
    this.#query = query;
    this.#made = [];
    this.element.inert = true;
    this.#list = new AlertList(this.#source, query, () => this.#draw(), this.#nextWatch());
  }

  decide(alert, choice) {
    if (alert.saving || !appliesTo(choice, alert) || stands(choice, alert)) return;
    this.#choose(alert, false);
    this.#send([alert], choice, this.#detail.notes.get(alert.id));
  }

  reopen(alert) {
    if (!alert.saving) this.#send([alert], { decision: "reopened" }, this.#detail.notes.get(alert.id));
  }

  closeDetail() {
    this.element.classList.remove("opened");
  }

  #send(alerts, { decision, harmless }, note) {
    const [list, ids] = [this.#list, alerts.map(({ id }) => id)];
    if (decision !== "reopened") this.#made.push(ids);
    this.#soughtOut = false;
    for (const alert of alerts) alert.saving = true;
    this.#draw();
    this.#sending = this.#sending.then(async () => {
      try {
        await list.decide(ids, { decision, harmless, note: note?.trim() || null });
        for (const id of ids) this.#detail.notes.delete(id);
        this.#draw();
      } catch (error) {
        toast(`Not ${decision}: ${error.message}`);
      }
    });
  }

  #dismissListed() {
    const open = this.#list.alerts.filter(isOpen).slice(0, MAX_AT_ONCE);
    const kinds = [...Map.groupBy(open, ({ kind }) => kind)].map(([kind, all]) => `${kindName(kind)}: ${all.length}`);
    if (open.length && confirm(`Dismiss ${count(open.length, "alert")}?\n\n${kinds.join("\n")}`))
      this.#send(open, DECISIONS.d);
  }

  /** Reopens what was last decided here. */
  async #undo() {
    await this.#sending;
    const decided = (ids) => ids.map((id) => this.#list.find(id)).filter((alert) => alert && isDecided(alert));
    let alerts = [];
    while (this.#made.length && !alerts.length) alerts = decided(this.#made.pop());
    if (!alerts.length) return;
    this.#choose(alerts[0], true);
    this.#send(alerts, { decision: "reopened" });
  }

  #choose(alert, focus) {
    if (alert.id !== this.#chosen) this.#list.check(alert.id);
    this.#chosen = alert.id;
    this.#place.remember({ alert: alert.id });
    this.#draw();
    if (focus) this.#rows.querySelector("[aria-current] .pick").focus();
  }

  #key(event) {
    const alerts = this.#list.alerts ?? [];
    const alert = this.#list.find(this.#chosen);
    if (event.key === "Escape" && alert) return isTyping(event) ? this.#choose(alert, true) : this.closeDetail();
    if (isTyping(event)) return;
    const index = alerts.indexOf(alert);
    const moveTo = (next) => next && ((this.#soughtOut = true), this.#choose(next, true));
    const go = (address) => () => (location.hash = address);
    const decide = (choice) => () => {
      if (!appliesTo(choice, alert)) return;
      this.decide(alert, choice);
      this.#choose(alerts.slice(index + 1).find(isOpen) ?? alert, true);
    };
    const down = () => (index + 1 < alerts.length ? moveTo(alerts[index + 1]) : this.#loadMore());
    const moves = { j: down, ArrowDown: down, k: () => moveTo(alerts[index - 1]), ArrowUp: () => moves.k() };
    const acts = alert && {
      ...Object.fromEntries(Object.entries(DECISIONS).map(([key, choice]) => [key, decide(choice)])),
      D: () => this.#dismissListed(),
      u: () => (this.#soughtOut && isDecided(alert) ? this.reopen(alert) : this.#undo()),
      n: () => (this.element.classList.add("opened"), this.#detail.note.focus()),
      a: alert.account != null && go(accountLink(alert)),
      Enter: event.target.matches("main, body, .pick") && go(gameLink(alert.game, alert.n)),
    };
    const key = event.shiftKey ? event.key : event.key.replace(/^[A-Z]$/, (letter) => letter.toLowerCase());
    const action = { ...moves, ...acts, r: () => this.ask() }[key];
    if (!action) return;
    event.preventDefault();
    // A key that is held down moves on, but never decides what has not been read.
    if (!event.repeat || key in moves) action();
  }

  #loadMore() {
    if (this.#list.next) attempt(() => this.#list.loadMore());
  }

  #draw() {
    const list = this.#list;
    if (!list.alerts) return;
    this.element.inert = false;
    const idle = performance.now() - this.#usedAt > IDLE_MS && !this.element.matches(":hover") && scrollY === 0;
    // A finger gives no warning before it lands.
    if (idle && matchMedia("(hover: hover)").matches) list.admit();
    const chosen = list.find(this.#chosen) ?? list.alerts[0];
    this.#chosen = chosen?.id;
    const open = Math.min(MAX_AT_ONCE, list.alerts.filter(({ state }) => state === "open").length);
    const waiting = list.waiting.length;
    patch(
      this.#bar,
      keyButton("r", waiting ? `Show ${grouped(waiting)} new` : "Refresh", {
        class: waiting ? "primary" : "quiet",
        onclick: () => this.ask(),
      }),
      keyButton("u", "Undo", { class: "quiet", disabled: this.#made.length === 0, onclick: () => this.#undo() }),
      keyButton("⇧d", `Dismiss all ${grouped(open)} listed`, {
        class: "quiet",
        disabled: !open,
        onclick: () => this.#dismissListed(),
      }),
    );
    patch(
      this.#rows,
      list.alerts.map((alert) => this.#row(alert, alert === chosen)),
    );
    patch(
      this.#foot,
      list.alerts.length === 0 && empty("No alerts", h("p", "Any that match will appear here.")),
      list.next && h("button.button.more", { onclick: () => this.#loadMore() }, "Show more"),
    );
    this.#detail.show(chosen);
    this.#onCounts(list.counts);
  }

  #row(alert, isChosen) {
    const { id, kind, state, saving, offences, game, at } = alert;
    const pick = () => {
      this.#soughtOut = true;
      this.element.classList.add("opened");
      this.#choose(alert, false);
    };
    const dismiss = { onclick: () => this.decide(alert, DECISIONS.d), tabindex: -1 };
    return h(
      "li",
      { key: id, "data-tone": toneOf(kind), "data-state": state, "aria-current": isChosen ? "true" : null },
      h(
        "button.pick",
        { onclick: pick, tabindex: isChosen ? 0 : -1 },
        h("span.kind", kindChip(kind)),
        h("span.clip.said", alertWords(alert)),
        h(
          "small.clip.where",
          offences > 1 && [h("span.repeat", `↻ ${count(offences, "offence")}`), " · "],
          `${game} · ${ago(at, this.#list.now)}`,
        ),
      ),
      h(
        "span.state",
        saving
          ? h("small", "Saving…")
          : state === "open"
            ? h("button.button", dismiss, "Dismiss")
            : decisionChip(state, alert.decision?.harmless),
      ),
    );
  }
}
