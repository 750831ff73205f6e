// The players by suspicion, and beside the truth once the game has ended.

import { h } from "./dom.js";
import { own, percent } from "./format.js";
import { FATES } from "./lines.js";
import { avatar, cardHead, empty, meter, teamBadge } from "./widgets.js";

export function ranking({ timeline, player: selected, select }, state) {
  const teams = state.ended ? timeline.end.teams : null;
  const living = Object.entries(state.suspicion).sort((a, b) => b[1] - a[1]);
  const gone = [...state.out].filter(([, { score }]) => score !== undefined).reverse();

  function row(player, score, fate) {
    const claim = state.claims.get(player);
    return h(
      "li",
      { key: player },
      h(
        "button.player",
        { class: fate && "out", "aria-pressed": player === selected, onclick: () => select(player) },
        avatar(timeline, player),
        h(
          "span.who",
          h("b.clip", timeline.name(player)),
          h("small.clip", fate ? `✕ ${FATES[fate]}` : claim && `claims ${claim}`),
        ),
        h("span.team", teamBadge(own(teams, player) ?? state.revealed.get(player))),
        meter(score, score >= 0.5 && "high"),
        h("span.share", percent(score)),
      ),
    );
  }

  return [
    cardHead(teams ? "Scores and the truth" : "Suspicion", h("small", "Pick a player to see why")),
    living.length + gone.length === 0
      ? empty("No players yet")
      : h(
          "ol.players",
          living.map(([player, score]) => row(player, score)),
          gone.map(([player, out]) => row(player, out.score, out.cause)),
        ),
  ];
}
