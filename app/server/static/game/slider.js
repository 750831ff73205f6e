// The card that moves through a game: its chart, its slider, and where that stands.

import { h, patch } from "../dom.js";
import { capital, grouped } from "../format.js";
import { instant } from "../times.js";
import { cardHead } from "../widgets.js";
import { Chart } from "./chart.js";

export class Slider {
  #view;
  #chart;
  #head = h("div");
  #position = h("div.position");
  #input = h("input", {
    type: "range",
    min: 0,
    max: 0,
    "aria-label": "Moment in the game",
    oninput: () => this.#view.seek(this.#view.timeline.rows[this.#input.valueAsNumber].n),
  });

  constructor(view, redraw, signal) {
    this.#view = view;
    this.#chart = new Chart(view, redraw, signal);
    this.element = h(
      "section.card.time",
      this.#head,
      this.#chart.element,
      h("div.slider", this.#input),
      this.#position,
    );
  }

  /** `stranger` says that the model has learned nothing from this community. */
  show(state, isPast, stranger) {
    const { timeline, clock, seek, switchClock, corrections } = this.#view;
    const werewolf = timeline.kind === "werewolf";
    const event = `event ${grouped(state.moment + 1)} of ${grouped(timeline.rows.length)}`;
    const place = capital([state.phase?.title, event, clock.spell(state.row.ts)].filter(Boolean).join(" · "));
    const key = h("small", "✕ death   | vote   ▒ night");
    patch(
      this.#head,
      werewolf ? cardHead("Suspicion over time", key) : cardHead("Timeline"),
      werewolf && stranger && strangerNote(Boolean(corrections)),
    );
    this.#chart.element.hidden = !werewolf;
    if (werewolf) this.#chart.show(state);
    this.#input.max = timeline.rows.length - 1;
    this.#input.value = state.moment;
    this.#input.setAttribute("aria-valuetext", place);
    const zone = { key: "zone", onclick: switchClock, title: "Switch between UTC and your own time" };
    patch(
      this.#position,
      h(
        "span",
        place,
        instant(state.row.ts) !== null && [" ", h("button.link", zone, clock.utc ? "UTC" : "your time")],
      ),
      isPast && h("button.link", { onclick: () => seek(Infinity) }, "Back to the latest"),
    );
  }
}

const strangerNote = (live) =>
  h(
    "p.stranger",
    "These scores are a stranger’s guess: the model has not yet learned from your games. ",
    live && h("a", { href: "#/models" }, "See what it has learned"),
  );
