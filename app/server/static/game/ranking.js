// The players by suspicion, and beside the truth once the game has ended.

import { h } from "../dom.js";
import { own, percent } from "../format.js";
import { avatar, cardHead, empty, meter, teamBadge } from "../widgets.js";
import { FATES } from "./lines.js";

export function ranking({ timeline, player: selected, select }, state) {
  const truth = Boolean(state.end?.teams);
  const players = [...state.players]
    .map(([player, known]) => ({ ...known, player, score: known.final?.value ?? own(state.suspicion, player) }))
    .filter(({ seated, score }) => seated && score !== undefined);
  const lastOut = ({ out, final }) => (out && !truth ? final.n : Number.MAX_SAFE_INTEGER);
  players.sort((a, b) => lastOut(b) - lastOut(a) || b.score - a.score);
  const earlier = players.some(({ player, out, score }) => !out && score !== own(state.suspicion, player));

  function row({ player, score, out, claim, team, role, substitutes }) {
    const notes = [out ? `✕ ${FATES[out]}` : claim && `claims ${claim}`, substitutes && "substitute"];
    return h(
      "li",
      { key: player },
      h(
        "button.player",
        { class: out && "out", "aria-pressed": player === selected, onclick: () => select(player) },
        avatar(state.name(player), timeline.seats.get(player)),
        h("span.who", h("b.clip", state.name(player)), h("small.clip", notes.filter(Boolean).join(" · "))),
        h("span.team", teamBadge(team, role)),
        meter(score, score >= 0.5 && "high"),
        h("span.share", percent(score)),
      ),
    );
  }

  const hint = earlier ? "Just before the answer showed" : "Pick a player to see why";
  return [
    cardHead(truth ? "Scores and the truth" : "Suspicion", h("small", hint)),
    players.length ? h("ol.players", players.map(row)) : empty("No players yet"),
  ];
}
