// Who accuses and votes for whom, and where today's vote stands.

import { h } from "../dom.js";
import { count, own, percent } from "../format.js";
import { empty } from "../widgets.js";

const SHOWN = 16;

export function relations({ timeline }, state) {
  const involvement = new Map();
  for (const [from, ties] of state.ties) {
    for (const [to, { accusations, votes }] of ties) {
      for (const player of [from, to]) involvement.set(player, (involvement.get(player) ?? 0) + accusations + votes);
    }
  }
  const players = [...involvement.keys()]
    .filter((player) => state.players.get(player)?.seated)
    .sort((a, b) => involvement.get(b) - involvement.get(a))
    .slice(0, SHOWN)
    .sort((a, b) => timeline.seats.get(a) - timeline.seats.get(b));
  return [
    standingVotes(state),
    players.length ? matrix(state, players) : empty("No accusations or votes yet"),
    involvement.size > SHOWN && h("p.note", `The ${SHOWN} most involved of ${involvement.size} players.`),
  ];
}

function matrix(state, players) {
  const weight = ({ accusations, votes }) => accusations + 2 * votes;
  const heaviest = Math.max(6, ...players.flatMap((from) => [...(state.ties.get(from)?.values() ?? [])].map(weight)));
  function cell(from, to) {
    const tie = state.ties.get(from)?.get(to);
    const { accusations = 0, votes = 0 } = tie ?? {};
    if (!accusations && !votes) return h("td", { class: from === to && "self" });
    const title = `${state.name(from)} against ${state.name(to)}: ${count(accusations, "accusation")}, ${count(votes, "vote")}`;
    const marks = [
      ["!", accusations],
      ["→", votes],
    ].map(([mark, times]) => times > 0 && h("span", mark, times > 1 && times));
    return h("td", { title, "aria-label": title, style: { "--heat": weight(tie) / heaviest } }, marks);
  }
  const heading = (scope) => (player) =>
    h("th", { scope, title: state.name(player) }, h("span.clip", state.name(player)));
  return h(
    "div.matrix-frame",
    { tabindex: 0, role: "group", "aria-label": "Accusations and votes" },
    h(
      "table.matrix",
      { class: players.length > 8 && "dense" },
      h("thead", h("tr", h("td.corner", h("div", "! accuses"), h("div", "→ votes")), players.map(heading("col")))),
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

function standingVotes(state) {
  const voteOf = (player) => state.players.get(player).vote;
  const byTarget = [...Map.groupBy([...state.players.keys()].filter(voteOf), voteOf)];
  if (byTarget.length === 0) return null;
  const row = ([target, voters]) => {
    const chance = own(state.votedOut, target);
    const names = voters.map(state.name).join(", ");
    return h(
      "li",
      h("span.clip", { title: names }, h("b", state.name(target)), ` ${voters.length}: ${names}`),
      chance !== undefined && h("span.share", percent(chance)),
    );
  };
  return h(
    "div.tally",
    h("header", h("h3", "Standing votes"), state.votedOut && h("small", "likely to go")),
    h("ul", byTarget.sort((a, b) => b[1].length - a[1].length).map(row)),
  );
}
