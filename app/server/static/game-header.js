// A game's title, its open alerts, and what a moderator can do with it.

import { h } from "./dom.js";
import { capital, count } from "./format.js";
import { alertLink, attempt, statusBadge, toast } from "./widgets.js";

const ALERTS_SHOWN = 3;

export function dismissButton(source, game) {
  const through = Math.max(...game.alerts.map((alert) => alert.n));
  const onclick = () => attempt(() => source.dismiss(game.game, through));
  return h("button.button", { onclick, "aria-label": `Dismiss the alerts of ${game.game}` }, "Dismiss");
}

/** `toggle` switches between the first few alerts and, when `expanded`, all of them. */
export function gameHeader(source, game, expanded, toggle) {
  const facts = [
    capital(game.kind),
    count(game.players.length, "player"),
    game.private > 0 && count(game.private, "private event"),
  ];
  const remove = () =>
    confirm(`Delete ${game.game} and all its chat? This cannot be undone.`) &&
    attempt(async () => {
      await source.remove(game.game);
      location.hash = "#/";
      toast("The game was deleted.");
    });
  return [
    h(
      "div.title",
      h("a.back", { href: "#/", "aria-label": "All games" }, "←"),
      h("h1.clip", game.game),
      statusBadge(game, source.live),
      h("span.facts", facts.filter(Boolean).join(" · "), " · model ", h("code", game.model)),
      source.live && h("button.button.quiet", { onclick: remove }, "Delete"),
    ),
    game.first > 0 && h("p.note", `The first ${count(game.first, "event")} of this game are no longer kept.`),
    game.alerts.length > 0 &&
      h(
        "div.alerts",
        { class: expanded && "expanded" },
        game.alerts.slice(0, expanded ? Infinity : ALERTS_SHOWN).map((alert) => alertLink(game, alert)),
        game.alerts.length > ALERTS_SHOWN &&
          h(
            "button.link",
            { onclick: toggle, "aria-expanded": expanded },
            expanded ? "Show fewer" : `${game.alerts.length - ALERTS_SHOWN} more`,
          ),
        source.live && dismissButton(source, game),
      ),
  ];
}
