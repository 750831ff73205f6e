// The claims board: who claims what, what they say they found, and what cannot all be true.

import { h } from "../dom.js";

export const conflictsIn = (state) => [...state.claims.values()].filter(({ kind }) => kind === "contradiction");

export function claimsBoard({ timeline, reveal }, state) {
  const conflicts = conflictsIn(state);
  const said = [...state.claims.values()].filter(({ kind }) => kind !== "contradiction");

  function quote(n) {
    const row = timeline.rows[timeline.momentOf(n)];
    const words = row.text ?? `shown as ${row.role ?? row.team ?? "out"}`;
    return h(
      "button.proof",
      { onclick: () => reveal(n) },
      h("span.clip", h("b", timeline.name(row.player, n)), " ", row.text == null ? words : h("q", words)),
    );
  }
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
  return [h("ul.conflicts", conflicts.reverse().map(conflict)), h("ul.claimants", [...byName].map(claimant))];
}
