// Who accuses and votes for whom, and where today's vote stands.

import { h } from "./dom.js";
import { count, own, percent } from "./format.js";
import { cardHead, empty } from "./widgets.js";

const SHOWN = 14;

export function relations({ timeline }, state) {
  const involvement = new Map();
  for (const [from, ties] of state.ties) {
    for (const [to, { accusations, votes }] of ties) {
      for (const player of [from, to]) involvement.set(player, (involvement.get(player) ?? 0) + accusations + votes);
    }
  }
  const players = [...involvement.keys()]
    .filter((player) => timeline.seats.has(player))
    .sort((a, b) => involvement.get(b) - involvement.get(a))
    .slice(0, SHOWN)
    .sort((a, b) => timeline.seats.get(a) - timeline.seats.get(b));
  const key = h("small", "! accusations  → votes");
  return [
    cardHead("Who targets whom", key),
    players.length ? matrix(timeline, state, players) : empty("No accusations or votes yet"),
    involvement.size > SHOWN && h("p.note", `The ${SHOWN} most involved of ${involvement.size} players.`),
    state.standing.size > 0 && tally(timeline, state),
  ];
}

function matrix(timeline, state, players) {
  const weight = ({ accusations, votes }) => accusations + 2 * votes;
  const heaviest = Math.max(6, ...players.flatMap((from) => [...(state.ties.get(from)?.values() ?? [])].map(weight)));
  function cell(from, to) {
    const tie = state.ties.get(from)?.get(to);
    const { accusations = 0, votes = 0 } = tie ?? {};
    if (!accusations && !votes) return h("td", { class: from === to && "self" });
    const title = `${timeline.name(from)} against ${timeline.name(to)}: ${count(accusations, "accusation")}, ${count(votes, "vote")}`;
    const marks = [
      ["!", accusations],
      ["→", votes],
    ].map(([mark, times]) => times > 0 && h("span", mark, times > 1 && times));
    return h("td", { title, "aria-label": title, style: { "--heat": weight(tie) / heaviest } }, marks);
  }
  const heading = (scope) => (player) => h("th", { scope }, h("span.clip", timeline.name(player)));
  return h(
    "div.scroll",
    h(
      "table.matrix",
      { class: players.length > 8 && "dense" },
      h("thead", h("tr", h("td.corner", "by ↓ at →"), players.map(heading("col")))),
      h(
        "tbody",
        players.map((from) =>
          h(
            "tr",
            heading("row")(from),
            players.map((to) => cell(from, to)),
          ),
        ),
      ),
    ),
  );
}

function tally(timeline, state) {
  const byTarget = [...Map.groupBy(state.standing.keys(), (voter) => state.standing.get(voter))];
  const row = ([target, voters]) => {
    const chance = own(state.votedOut, target);
    return h(
      "li",
      h(
        "span",
        h("b", timeline.name(target)),
        ` ${count(voters.length, "vote")}: `,
        voters.map((voter) => timeline.name(voter)).join(", "),
      ),
      chance !== undefined && h("span.chip", `${percent(chance)} likely to go`),
    );
  };
  return h(
    "div.tally",
    h("h3", "Standing votes"),
    h("ul", byTarget.sort((a, b) => b[1].length - a[1].length).map(row)),
  );
}
