// The claims board: who claims what, what they say they found, and what cannot all be true.

import { h } from "../dom.js";

export const conflictsIn = (state) => [...state.claims.values()].filter(({ kind }) => kind === "contradiction");

export function claimsBoard({ timeline, reveal }, state) {
  const conflicts = conflictsIn(state);
  const said = [...state.claims.values()].filter(({ kind }) => kind !== "contradiction");

  const quote = (n) => h("button.proof", { onclick: () => reveal(n) }, h("span.clip", cited(timeline, n)));
  const conflict = ({ text, because }) =>
    h("li.conflict", h("p", h("span.sign", { "aria-label": "Contradiction" }, "≠ "), text), because.map(quote));

  function statement(entry) {
    const { kind, n, day, role, target, team, withdrawn } = entry;
    const words =
      kind === "claim" ? ["claims ", h("b", role)] : ["found ", h("b", timeline.name(target, n)), ` ${team}`];
    return h(
      "button.proof",
      { onclick: () => reveal(n), title: entry.text },
      h("span.clip", { class: withdrawn != null && "withdrawn" }, words),
      day > 0 && h("small", `day ${day}`),
      entry.true != null &&
        h("span.chip", { class: entry.true ? "good" : "danger" }, entry.true ? "✓ true" : "✕ false"),
    );
  }
  const claimant = ([name, entries]) =>
    h("li.claimant", h("b.clip", { title: name }, name), h("div", entries.map(statement)));
  const byName = Map.groupBy(said, ({ player, n }) => timeline.name(player, n));
  const lists = [h("ul", conflicts.reverse().map(conflict)), h("ul", [...byName].map(claimant))];
  // While a game runs its news is the latest conflict, and afterwards who lied.
  return state.end ? lists.reverse() : lists;
}

function cited(timeline, n) {
  const { type, player, text, role, team } = timeline.rows[timeline.momentOf(n)];
  if (type === "game_start") return "The game’s setup";
  return [h("b", timeline.name(player, n)), " ", text == null ? `was shown as ${role ?? team}` : h("q", text)];
}
