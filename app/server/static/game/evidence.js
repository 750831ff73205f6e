// Why one player's score is what it is. Explanations are fetched on demand, one at a time.

import { h, patch } from "../dom.js";
import { capital, figure, percent, points } from "../format.js";
import { cardHead, empty, table } from "../widgets.js";

const PAUSE_MS = 500;
const RETRY_MS = 2000;

export class Evidence {
  element = h("section.card.evidence", { "aria-label": "Evidence" });
  #view;
  #explain;
  /** Each is `{ player, n, latest }`, where `latest` means that the page was following the game. */
  #wanted = null;
  #shown = null;
  #busy = false;
  #timer;

  constructor(view, explain, signal) {
    this.#view = view;
    this.#explain = explain;
    signal.addEventListener("abort", () => this.hide());
  }

  show(player, n, latest) {
    const before = this.#wanted;
    this.element.hidden = false;
    if (player === before?.player && n === before.n) return;
    this.#wanted = { player, n, latest };
    // As a live game moves on, what is shown stays true of a moment ago. Any other change makes it wrong.
    if (player === before?.player && latest && before.latest && this.#shown) return this.#askSoon(PAUSE_MS);
    this.#shown = null;
    this.#draw(h("p.note", "Working it out…"));
    clearTimeout(this.#timer);
    this.#ask();
  }

  hide() {
    this.element.hidden = true;
    this.#wanted = this.#shown = null;
  }

  #askSoon(wait) {
    if (!this.#busy) this.#timer ??= setTimeout(() => this.#ask(), wait);
  }

  async #ask() {
    this.#timer = null;
    const asked = this.#wanted;
    if (this.#busy || !asked) return;
    this.#busy = true;
    const began = performance.now();
    const { why, error } = await this.#explain(asked.player, asked.n).then(
      (why) => ({ why }),
      (error) => ({ error }),
    );
    this.#busy = false;
    const wanted = this.#wanted;
    if (wanted !== asked && !(wanted?.player === asked.player && wanted.latest && asked.latest)) return this.#ask();
    this.#shown = why ? asked : null;
    const again = error?.passing && h("p", "Still trying.");
    this.#draw(why ? this.#body(why) : empty("No explanation", h("p", capital(error.message)), again));
    if (again) this.#askSoon(RETRY_MS);
    // A live game asks again with every line, so the server is left idle most of the time.
    else if (wanted !== asked) this.#askSoon(Math.max(PAUSE_MS, 4 * (performance.now() - began)));
  }

  #draw(body) {
    const { timeline, select } = this.#view;
    const close = h("button.button.quiet", { onclick: () => select(null) }, "Close");
    patch(this.element, cardHead(`Why ${timeline.name(this.#wanted.player, this.#wanted.n)}?`, close), body);
  }

  #body(why) {
    const { timeline, reveal } = this.#view;
    const change = (value) => h("span.change", { class: value > 0 ? "up" : "down" }, points(value));
    const word = ({ word, change }) => h("span.chip", `${word} ${points(change)}`);
    const item = (evidence) =>
      h(
        "li",
        { key: evidence.n },
        h(
          "button.reason",
          { onclick: () => reveal(evidence.n) },
          change(evidence.change),
          h("span", h("span.summary", evidence.summary), h("span.words", evidence.words?.map(word))),
        ),
      );
    return [
      h(
        "p.note",
        ["From ", h("b", percent(why.start)), " at the start to ", h("b", percent(why.score))],
        ` at event ${timeline.momentOf(why.n) + 1}. What moved it, in points:`,
      ),
      h(
        "ul.reasons",
        why.evidence.map(item),
        h("li", h("div.reason", change(why.rest), h("span.summary", "Everything else"))),
      ),
      why.cues.length > 0 &&
        table(
          ["How they talk", "Player", "Table"],
          why.cues.map((cue) => [cue.name, figure(cue.value), figure(cue.table)]),
        ),
    ];
  }
}
