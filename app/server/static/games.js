// All games, those that most need attention first.

import { h, patch } from "./dom.js";
import { ago, capital, count, gameLink, grouped, own, percent } from "./format.js";
import { dismissButton } from "./game-header.js";
import { verdictLine, verdictTiles } from "./verdict.js";
import { alertLink, empty, meter, statusBadge } from "./widgets.js";

const PAGE = 250;
const FILTERS = { all: "All", attention: "Need attention", live: "Live", ended: "Ended" };
// Kept between visits, so that going back from a game returns to the same list.
const query = { q: "", show: "all", limit: PAGE };

export function gamesPage(source, signal) {
  const [tiles, filters, list, foot] = [
    h("div.tiles"),
    h("div.filters", { role: "group", "aria-label": "Show" }),
    h("ol.games"),
    h("div"),
  ];
  const search = h("input.search", {
    type: "search",
    value: query.q,
    placeholder: "Search games and players",
    "aria-label": "Search games and players",
    "aria-keyshortcuts": "/",
    oninput: () => ask({ q: search.value.trim(), limit: PAGE }),
  });
  const columns = h(
    "div.game-row.columns",
    { "aria-hidden": true },
    h("small.name", "Game"),
    h("small.why", "Why to look"),
    h("small.suspect", "Top suspect, or wolves found"),
    source.live && h("small.seen", "Last event"),
  );
  let watch;
  let pointerMovedAt = -Infinity;
  let order = new Map();

  function ask(change) {
    Object.assign(query, change);
    order = new Map();
    watch?.abort();
    watch = new AbortController();
    source.watchGames(query, draw, AbortSignal.any([signal, watch.signal]));
  }

  function draw({ games, counts, now, verdict }) {
    // Rows hold their places while the pointer moves among them, so that a click lands where it was aimed.
    const place = (game) => order.get(game.game) ?? order.size;
    if (performance.now() - pointerMovedAt < 2000) games = games.toSorted((a, b) => place(a) - place(b));
    order = new Map(games.map((game, index) => [game.game, index]));
    const filter = ([show, label]) =>
      h(
        "button",
        { "aria-pressed": show === query.show, onclick: () => ask({ show, limit: PAGE }) },
        show === "live" && !source.live ? "Unfinished" : label,
        h("span.count", grouped(counts[show])),
      );
    patch(tiles, verdict && verdictTiles(verdict));
    patch(filters, Object.entries(FILTERS).map(filter));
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

  list.onpointermove = () => (pointerMovedAt = performance.now());
  ask({});
  const element = h(
    "div.page",
    h("h1", source.title ?? "Games"),
    tiles,
    h("div.toolbar", filters, search),
    h("div.card", { class: !source.live && "still" }, columns, list, foot),
  );
  return { element, title: source.title ?? "Games" };
}

function row(source, game, now) {
  const [alert] = game.alerts;
  const phase = !game.ended && game.phase && `${game.phase} ${game.day}`;
  const facts = [capital(game.kind), phase, count(game.players.length, "player"), count(game.messages, "line")];
  return h(
    "li.game-row",
    { key: game.game, class: alert && `needs-${alert.kind}` },
    h(
      "div.name",
      h("div", h("a.clip", { href: gameLink(game.game) }, game.game), statusBadge(game, source.live)),
      h("small.clip", facts.filter(Boolean).join(" · ")),
    ),
    h(
      "div.why",
      alert
        ? [alertLink(game, alert), game.alerts.length > 1 && h("small", `+${game.alerts.length - 1}`)]
        : h("small.clip", calm(game, now)),
    ),
    h("div.suspect", game.ended ? game.verdict && h("small", verdictLine(game.verdict)) : suspect(game)),
    h("small.seen", source.live && ago(game.updated_at, now)),
    h("div.do", source.live && alert && dismissButton(source, game)),
  );
}

function calm(game, now) {
  if (game.dismissed_at) return `✓ Dismissed ${ago(game.dismissed_at, now)}`;
  return game.private > 0 && !game.messages && "No public message yet, only private events";
}

function suspect(game) {
  const [top] = Object.entries(game.suspicion ?? {}).sort((a, b) => b[1] - a[1]);
  if (!top) return null;
  const [player, score] = top;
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
