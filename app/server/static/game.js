// The page of one game. It owns the moment and the chosen player, and draws each panel from them.

import { Chart } from "./chart.js";
import { Chat } from "./chat.js";
import { corrector } from "./corrector.js";
import { h, patch, perFrame } from "./dom.js";
import { Evidence } from "./evidence.js";
import { capital, clock, count } from "./format.js";
import { gameHeader } from "./game-header.js";
import { actions, people } from "./people.js";
import { ranking } from "./ranking.js";
import { relations } from "./relations.js";
import { Timeline } from "./timeline.js";
import { verdictTiles } from "./verdict.js";
import { attempt, cardHead, empty, toast } from "./widgets.js";

export function gamePage(source, id, signal) {
  const timeline = new Timeline();
  const redraw = perFrame(draw);
  let summary = null;
  /** Where the slider is, or null for the latest. */
  let moment = null;
  /** The `n` of a line to bring into view, once it has arrived. */
  let sought = null;
  /** The `n` of the last line that was brought into view. */
  let pinned = null;
  /** Whether the chat stands still, under the menu of acts. */
  let held = false;
  let expanded = false;

  const view = {
    timeline,
    player: null,
    correctable: source.live,
    select(player) {
      view.player = player === view.player ? null : player;
      pinned = null;
      chat.follow();
      redraw();
    },
    seek: (n) => goTo(timeline.momentOf(n)),
    reveal(n) {
      sought = n;
      redraw();
    },
  };

  function goTo(wanted) {
    moment = wanted >= timeline.rows.length - 1 ? null : wanted;
    chat.follow();
    redraw();
  }

  const correct = (n, act) =>
    attempt(async () => {
      await source.label(id, n, act);
      toast(`Corrected to ${act}.`);
    });

  // A report is read from its start, and searched with the browser's own find.
  const chat = new Chat(view, source.live ? 200 : 1000, redraw);
  chat.following = source.live;
  const evidence = new Evidence(view, (player, n) => source.explain(id, player, n));
  const chart = new Chart(view);
  const [header, verdict, position] = [h("header.game-head"), h("div.tiles"), h("div.position")];
  const [left, right, chatHead, timeHead] = [h("section.card"), h("section.card"), h("div"), h("div")];
  const slider = h("input", {
    type: "range",
    min: 0,
    max: 0,
    "aria-label": "Moment in the game",
    oninput: () => goTo(slider.valueAsNumber),
  });
  const latest = h("button.button.latest", { onclick: () => goTo(Infinity) }, "↓ Latest");
  const menu = source.live && corrector(chat.element, correct, (open) => ((held = open), redraw()));
  const body = h(
    "div.game-body",
    { hidden: true },
    h("section.card.transcript", chatHead, chat.element, latest, menu),
    h(
      "div.analysis",
      h("section.card.time", timeHead, chart.element, h("div.slider", slider), position),
      verdict,
      h("div.pair", left, right, evidence.element),
    ),
  );
  const element = h("div.game", { onkeydown: (event) => event.key === "Escape" && view.select(null) }, header, body);

  function draw() {
    if (signal.aborted || !summary) return;
    patch(
      header,
      gameHeader(source, summary, expanded, () => ((expanded = !expanded), redraw())),
    );
    body.hidden = timeline.rows.length === 0;
    if (body.hidden) return;
    const revealing = sought !== null && timeline.n >= sought;
    if (revealing) [pinned, sought] = [sought, null];
    if (revealing && timeline.momentOf(pinned) > moment) moment = null;
    const state = timeline.stateAt(moment ?? timeline.rows.length - 1);
    drawTime(state);
    drawPanels(state);
    drawChat(state, revealing);
  }

  function drawTime(state) {
    const werewolf = timeline.kind === "werewolf";
    const place = [state.phase?.title, `event ${state.moment + 1} of ${timeline.rows.length}`, clock(state.row.ts)]
      .filter(Boolean)
      .join(" · ");
    body.dataset.kind = timeline.kind;
    patch(
      timeHead,
      werewolf ? cardHead("Suspicion over time", h("small", "✕ death   | vote   ▒ night")) : cardHead("Timeline"),
    );
    chart.element.hidden = !werewolf;
    if (werewolf && chart.width) chart.show(state);
    slider.max = timeline.rows.length - 1;
    slider.value = state.moment;
    slider.setAttribute("aria-valuetext", place);
    patch(
      position,
      h("span", capital(place)),
      moment !== null && h("button.link", { onclick: () => goTo(Infinity) }, "Back to the latest"),
    );
  }

  function drawPanels(state) {
    const werewolf = timeline.kind === "werewolf";
    const explaining = werewolf && view.player !== null;
    patch(verdict, state.ended && summary.verdict && verdictTiles(summary.verdict));
    patch(left, (werewolf ? ranking : people)(view, state));
    evidence.element.hidden = !explaining;
    right.hidden = explaining || timeline.kind === "chat";
    if (explaining) evidence.show(view.player, state.row.n);
    else patch(right, (werewolf ? relations : actions)(view, state));
  }

  function drawChat(state, revealing) {
    const { player } = view;
    // A line that the evidence points to is shown even if someone else said it.
    const mine = (row) => row.player === player || row.type === "phase" || row.n === pinned;
    const upToNow = timeline.rows.slice(0, state.moment + 1);
    const rows = player === null ? upToNow : upToNow.filter(mine);
    const everyone = h("button.button.quiet", { onclick: () => view.select(null) }, "Show everyone");
    const lines = h("small", count(rows.filter((row) => row.type === "message").length, "line"));
    patch(chatHead, player === null ? cardHead("Chat", lines) : cardHead(`${timeline.name(player)}’s lines`, everyone));
    if (!held) chat.show(rows);
    if (revealing) chat.reveal(pinned)?.closest(".transcript").scrollIntoView({ block: "nearest" });
    latest.hidden = chat.following && moment === null;
  }

  function found(game) {
    if (game) {
      summary = game;
      redraw();
    } else {
      summary = null;
      body.hidden = true;
      patch(
        header,
        empty(
          "No such game",
          h("p", "It has not started, or it was deleted. ", h("a", { href: "#/" }, "See all games")),
        ),
      );
    }
  }

  function arrived(rows) {
    for (const row of rows) timeline.add(row);
    redraw();
  }

  const resized = new ResizeObserver(([{ contentRect }]) => ((chart.width = contentRect.width), redraw()));
  resized.observe(chart.element);
  signal.addEventListener("abort", () => resized.disconnect());
  source.watchGame(id, found, signal);
  source.follow(id, arrived, signal);
  return { element, title: id, open: (query) => query.has("n") && view.reveal(Number(query.get("n"))) };
}
