// The page of one game. It owns the moment and the chosen player, and draws each panel from them.

import { h, isTyping, patch, perFrame } from "../dom.js";
import { count } from "../format.js";
import { Clock, isArchived } from "../times.js";
import { actMenu } from "./act-menu.js";
import { Chat } from "./chat.js";
import { Corrections } from "./corrections.js";
import { Find } from "./find.js";
import { Header } from "./header.js";
import { Panels } from "./panels.js";
import { Slider } from "./slider.js";
import { Timeline } from "./timeline.js";

export function gamePage(source, signal, place) {
  const { id, memory } = place;
  const timeline = new Timeline();
  const redraw = perFrame(draw);
  let summary = null;
  let stranger = false;
  /** The `n` that the slider is at, or null for the latest. */
  let at = memory.at ?? null;
  /** The `n` of a line to bring into view, once it has arrived. */
  let sought = place.query.has("n") && !("chat" in memory) ? Number(place.query.get("n")) : null;
  /** The `n` of a line that is shown whoever is chosen, because something pointed to it. */
  let pinned = memory.marked ?? null;
  /** The game's `n` when the page opened. */
  let opened = null;

  /** What the panels share. `n` is that of the moment on show. */
  const view = {
    timeline,
    n: -1,
    player: memory.player ?? null,
    query: memory.query ?? "",
    clock: null,
    corrections: source.live ? new Corrections((n, act) => source.label(id, n, act), redraw) : null,
    select(player, line) {
      if (line) chat.hold(line);
      view.player = player === view.player ? null : player;
      pinned = null;
      redraw();
    },
    seek(n) {
      at = n >= timeline.rows.at(-1).n ? null : n;
      chat.follow(at !== null);
      redraw();
    },
    reveal: (n) => ((sought = n), redraw()),
    search: (query) => ((view.query = query), redraw()),
    switchClock: () => ((view.clock = new Clock(!view.clock.utc)), redraw()),
  };

  const header = new Header(source, id, view, redraw, signal);
  const slider = new Slider(view, redraw, signal);
  const panels = new Panels(view, (player, n) => source.explain(id, player, n), redraw, signal);
  const chat = new Chat(view, perFrame(moved));
  const find = new Find(view, chat);
  // A report is read from its start.
  chat.place = "chat" in memory ? memory.chat : source.live ? null : { n: 0, offset: 0 };
  chat.marked = pinned;
  panels.tab = memory.tab;

  const chatTitle = h("div.chat-title");
  const latest = h("button.button.latest", { onclick: () => view.seek(Infinity) }, "↓ Latest");
  const menu = source.live && actMenu(chat, (n, act) => view.corrections.correct(n, act), signal);
  const body = h(
    "div.game-body",
    { hidden: true },
    h("section.card.transcript", h("header.card-head", chatTitle, find.element), chat.element, latest, menu),
    h("div.analysis", slider.element, panels.elements),
  );

  function draw() {
    if (signal.aborted || !summary) return;
    // The first drawing waits for all that the game had, or the reader's place would not be there yet.
    body.hidden = timeline.n < opened || timeline.rows.length === 0;
    if (body.hidden) return header.show(summary, null, false);
    const revealing = sought !== null && timeline.n >= sought;
    if (revealing) [pinned, sought] = [sought, null];
    if (revealing && pinned > at) at = null;
    const state = timeline.stateAt(timeline.momentOf(at ?? Infinity));
    view.n = state.row.n;
    view.clock ??= new Clock(memory.utc ?? (!source.live || isArchived(timeline.rows, summary.started_at)));
    body.dataset.kind = timeline.kind;
    header.show(summary, state, at !== null);
    slider.show(state, at !== null, stranger);
    panels.show(summary, state, at !== null);
    drawChat(state);
    if (revealing) chat.reveal(pinned)?.closest(".transcript").scrollIntoView({ block: "nearest" });
    moved();
  }

  function drawChat(state) {
    const { player } = view;
    const mine = (row) => row.player === player || row.type === "phase" || row.n === pinned;
    const upToNow = timeline.rows.slice(0, state.moment + 1);
    const rows = player === null ? upToNow : upToNow.filter(mine);
    const lines = count(rows.filter((row) => row.type === "message").length, "line");
    patch(
      chatTitle,
      player === null
        ? [h("h2", "Chat"), h("small", lines)]
        : [
            h("h2.clip", `${state.name(player)}’s ${state.players.get(player)?.substitutes ? "seat" : "lines"}`),
            h("button.button.quiet", { onclick: () => view.select(null) }, "Show everyone"),
          ],
    );
    chat.show(rows);
    find.rows = rows;
  }

  /** Shows and remembers where the reader is. */
  function moved() {
    if (signal.aborted || body.hidden) return;
    latest.hidden = chat.place === null && at === null;
    find.show();
    const { player, query, clock } = view;
    const game = summary.started_at;
    place.remember({ game, at, player, query, utc: clock.utc, tab: panels.tab, chat: chat.place, marked: chat.marked });
  }

  function found(game) {
    const known = summary?.started_at ?? memory.game;
    // The id now names another game, such as after a restart of the demo, or none.
    if (known !== undefined && game?.started_at !== known) return (place.forget(), place.reload());
    if (!game) return header.showMissing();
    if (summary && game.revision !== summary.revision) return place.reload();
    if (!summary)
      source.isStranger(game).then(
        (is) => ((stranger = is), redraw()),
        () => {},
      );
    opened ??= game.n;
    summary = game;
    redraw();
  }

  function arrived(rows) {
    for (const row of rows) {
      timeline.add(row);
      view.corrections?.notice(row);
    }
    redraw();
  }

  const escape = (event) => event.key === "Escape" && !isTyping(event) && view.player !== null && view.select(null);
  addEventListener("keydown", escape, { signal });
  source.watchGame(id, found, signal);
  source.follow(id, arrived, signal);
  return { element: h("div.game", header.element, body), title: id };
}
