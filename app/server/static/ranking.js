// The players by suspicion, and beside the truth once the game has ended.

import { h } from "./dom.js";
import { own, percent } from "./format.js";
import { FATES } from "./lines.js";
import { avatar, cardHead, empty, meter, teamBadge } from "./widgets.js";

export function ranking({ timeline, player: selected, select }, state) {
  const teams = state.ended ? timeline.end.teams : null;
  // Once the last wolf is out everyone is cleared, which says nothing of how the model did.
  const cleared = teams && state.out.size > 0 && Object.values(state.suspicion).every((score) => score < 0.005);
  const byScore = (a, b) => b.score - a.score;
  const living = Object.entries(state.suspicion)
    .map(([player, score]) => ({ player, score: (cleared ? own(state.beforeDeath, player) : null) ?? score }))
    .sort(byScore);
  const gone = [...state.out].map(([player, out]) => ({ player, ...out })).filter(({ score }) => score !== undefined);
  const players = teams ? [...living, ...gone].sort(byScore) : [...living, ...gone.reverse()];

  function row({ player, score, cause: fate }) {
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

  const hint = cleared ? "Just before the last death" : "Pick a player to see why";
  return [
    cardHead(teams ? "Scores and the truth" : "Suspicion", h("small", hint)),
    players.length ? h("ol.players", players.map(row)) : empty("No players yet"),
  ];
}
