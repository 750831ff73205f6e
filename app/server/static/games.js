// All games, those that most need attention first.

import { h, oneAtATime, patch } from "./dom.js";
import { ago, capital, count, gameLink, own, percent } from "./format.js";
import { alertLink, reviewLink, toneOf } from "./kinds.js";
import { verdictLine, verdictTiles } from "./verdict.js";
import { choices, empty, meter, searchBox, statusBadge } from "./widgets.js";

const PAGE = 250;
const FILTERS = { all: "All", attention: "Need attention", live: "Live", ended: "Ended" };

export function gamesPage(source, signal, place) {
  const query = {
    q: place.query.get("q") ?? "",
    show: own(FILTERS, place.query.get("show")) ? place.query.get("show") : "all",
    limit: place.memory.limit ?? PAGE,
  };
  const [tiles, list, foot] = [h("div.tiles"), h("ol.games"), h("div")];
  const filters = h("div.filters", { role: "group", "aria-label": "Show" });
  const search = searchBox("Search games and players", query.q, (q) => ask({ q, limit: PAGE }));
  const columns = h(
    "div.game-row.columns",
    { "aria-hidden": true },
    h("small.name", "Game"),
    h("small.why", "Why to look"),
    h("small.suspect", "Top suspect, or wolves found"),
    source.live && h("small.seen", "Last event"),
  );
  const nextWatch = oneAtATime(signal);
  let order = new Map();

  function ask(change) {
    Object.assign(query, change);
    place.setQuery({ q: query.q, show: query.show !== "all" && query.show });
    place.remember({ limit: query.limit });
    order = new Map();
    source.watchGames(query, draw, nextWatch());
  }

  function draw({ games, counts, now, verdict }) {
    // Rows hold their places under the pointer, so that a click lands where it was aimed.
    const rank = (game) => order.get(game.game) ?? order.size;
    if (list.matches(":hover")) games = games.toSorted((a, b) => rank(a) - rank(b));
    order = new Map(games.map((game, index) => [game.game, index]));
    const filter = ([show, label]) => [show, show === "live" && !source.live ? "Unfinished" : label, counts[show]];
    patch(tiles, verdict && verdictTiles(verdict));
    patch(
      filters,
      choices(Object.entries(FILTERS).map(filter), query.show, (show) => ask({ show, limit: PAGE })),
    );
    columns.hidden = games.length === 0;
    patch(
      list,
      games.map((game) => row(source, game, now)),
    );
    patch(
      foot,
      games.length === 0 && (counts.all || query.q ? empty("No games match") : firstSteps(source)),
      games.length < counts[query.show] &&
        h("button.button.more", { onclick: () => ask({ limit: query.limit + PAGE }) }, "Show more"),
    );
  }

  ask({});
  const element = h(
    "div.page",
    h("h1", source.title ?? "Games"),
    source.notices?.(),
    tiles,
    h("div.toolbar", filters, search),
    h("div.card", { class: !source.live && "still" }, columns, list, foot),
  );
  return { element, title: source.title ?? "Games" };
}

function row(source, game, now) {
  const [alert] = game.alerts;
  const over = game.ended || game.expired;
  const facts = [
    game.community,
    capital(game.kind),
    !over && game.phase_title,
    count(game.players.length, "player"),
    count(game.messages, "line"),
  ];
  const quiet = game.private > 0 && !game.messages && "No public message yet, only private events";
  const verdict =
    game.verdict && h("small", game.trained_on ? "The model was trained on it" : verdictLine(game.verdict));
  return h(
    "li.game-row",
    { key: game.game, "data-tone": alert && toneOf(alert.kind) },
    h(
      "div.name",
      h("div", h("a.clip", { href: gameLink(game.game) }, game.game), statusBadge(game, source.live)),
      h("small.clip", facts.filter(Boolean).join(" · ")),
    ),
    h(
      "div.why",
      alert
        ? [alertLink(alert), game.open_alerts > 1 && h("small", `+${game.open_alerts - 1}`)]
        : h("small.clip", quiet),
    ),
    h("div.suspect", game.ended ? verdict : suspect(game)),
    h("small.seen", source.live && ago(game.updated_at, now)),
    h("div.do", source.live && alert && reviewLink(alert)),
  );
}

function suspect(game) {
  const [top, second] = Object.entries(game.suspicion ?? {}).sort((a, b) => b[1] - a[1]);
  if (!second) return null;
  const [player, score] = top;
  if (percent(score) === percent(second[1])) return h("small", "No clear suspect");
  return [
    h("span.clip", { title: "Top suspect" }, own(game.names, player) ?? player),
    meter(score, score >= 0.5 && "high"),
    h("span.share", percent(score)),
  ];
}

function firstSteps(source) {
  if (!source.live) return empty("No games");
  const command = `curl ${new URL("events", location.href)} -d '{"game": "g1", "player": "ana", "text": "hi"}'`;
  return empty("No games yet", h("p", "A game appears here with its first event:"), h("pre", command));
}
