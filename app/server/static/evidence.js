// Why one player's score is what it is. Explanations are fetched on demand, one at a time.

import { h, patch } from "./dom.js";
import { capital, figure, percent, points } from "./format.js";
import { happening } from "./lines.js";
import { cardHead, empty, table } from "./widgets.js";

const PAUSE_MS = 500;

export class Evidence {
  element = h("section.card.evidence", { "aria-label": "Evidence" });
  #view;
  #explain;
  #wanted = null;
  #shown = null;
  #busy = false;

  constructor(view, explain) {
    this.#view = view;
    this.#explain = explain;
  }

  show(player, n) {
    if (player !== this.#wanted?.player) this.#draw(player, h("p.note", "Working it out…"));
    this.#wanted = { player, n };
    if (!this.#busy) this.#catchUp();
  }

  async #catchUp() {
    this.#busy = true;
    while (this.#wanted.player !== this.#shown?.player || this.#wanted.n !== this.#shown.n) {
      const { player, n } = (this.#shown = this.#wanted);
      const began = performance.now();
      const body = await this.#explain(player, n).then(
        (why) => this.#body(why, n),
        (error) => empty("No explanation", h("p", capital(error.message))),
      );
      if (player !== this.#wanted.player) continue;
      this.#draw(player, body);
      // A live game asks again with every line, so the server is left idle most of the time.
      const until = performance.now() + Math.max(PAUSE_MS, 4 * (performance.now() - began));
      while (performance.now() < until && player === this.#wanted.player)
        await new Promise((done) => setTimeout(done, 50));
    }
    this.#busy = false;
  }

  #draw(player, body) {
    if (player !== this.#shown?.player) this.#shown = null;
    const close = h("button.button.quiet", { onclick: () => this.#view.select(null) }, "Close");
    patch(this.element, cardHead(`Why ${this.#view.timeline.name(player)}?`, close), body);
  }

  #body(why, n) {
    const { timeline, reveal } = this.#view;
    const change = (value) => h("span.change", { class: value > 0 ? "up" : "down" }, points(value));
    const item = (evidence) =>
      h(
        "li",
        { key: evidence.n },
        h(
          "button.reason",
          { onclick: () => reveal(evidence.n) },
          change(evidence.change),
          h(
            "span",
            h("span.summary", summary(timeline, evidence)),
            h(
              "span.words",
              evidence.words?.map(({ word, change }) => h("span.chip", `${word} ${points(change)}`)),
            ),
          ),
        ),
      );
    return [
      h(
        "p.note",
        "From ",
        h("b", percent(why.start)),
        " at the start to ",
        h("b", percent(why.score)),
        why.n > n ? " at the end of the game" : "",
        ". What moved it, in points:",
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

/** In the chat's own words, which have the display names. */
function summary(timeline, { n, type, summary }) {
  const row = timeline.rows[timeline.momentOf(n)];
  if (row.n !== n) return summary;
  if (type === "message") return [h("b", timeline.name(row.player)), " ", row.text];
  return ["vote", "elimination", "reveal"].includes(type) ? happening(timeline, row).slice(1) : summary;
}
