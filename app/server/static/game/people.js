// The players of a game with no hidden team: their personalities, speech acts and actions.

import { h } from "../dom.js";
import { capital, count, own, percent } from "../format.js";
import { deed } from "./lines.js";
import { avatar, cardHead, empty, meter } from "../widgets.js";

const TRAITS = ["good", "kind", "funny", "fast", "rude", "crazy"];

export function people({ timeline, player: selected, select }, state) {
  function person(player) {
    const traits = timeline.kind === "restaurant" && state.personalities.get(player);
    const acts = [...(state.acts.get(player) ?? [])].sort((a, b) => b[1] - a[1]);
    const lines = acts.reduce((sum, [, times]) => sum + times, 0);
    const tags = own(state.end?.ratings, player);
    const trait = (name) =>
      h(
        "div.trait",
        h("span", capital(name)),
        meter(traits[name], name === "rude" && "high"),
        h("span.share", percent(traits[name])),
      );
    return h(
      "li.person",
      { key: player },
      h(
        "button.player",
        { "aria-pressed": player === selected, onclick: () => select(player) },
        avatar(state.name(player), timeline.seats.get(player)),
        h(
          "span.who",
          h("b.clip", state.name(player)),
          h("small.clip", [own(timeline.start?.parts, player), count(lines, "line")].filter(Boolean).join(" · ")),
        ),
      ),
      traits && TRAITS.map(trait),
      h(
        "p.words",
        acts.map(([act, times]) => h("span.chip.act", { "data-act": act }, `${act} ${times}`)),
      ),
      tags && h("p.note", "Rated by others: ", h("b", [tags].flat().join(", "))),
    );
  }
  const title = timeline.kind === "restaurant" ? "Personalities" : "Speakers";
  return [
    cardHead(title),
    state.players.size ? h("ul.people", [...state.players.keys()].map(person)) : empty("No players yet"),
  ];
}

/** The latest `shown` actions. `showMore` asks for earlier ones. */
export function actions({ timeline, reveal }, state, shown, showMore) {
  const item = (row) =>
    h(
      "li",
      { key: row.n },
      h(
        "button.reason",
        { onclick: () => reveal(row.n) },
        h("b", timeline.name(row.player, row.n)),
        h("span", deed(timeline, row)),
      ),
    );
  return [
    cardHead("Actions", h("small", "Latest first")),
    state.actions.length ? h("ul.reasons", state.actions.slice(-shown).reverse().map(item)) : empty("No actions yet"),
    state.actions.length > shown &&
      h("button.button.more", { onclick: showMore }, `Show earlier (${state.actions.length - shown})`),
  ];
}
