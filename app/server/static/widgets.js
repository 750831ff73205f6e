// Small parts that several views share.

import { h } from "./dom.js";
import { capital, gameLink, own, percent } from "./format.js";

export const meter = (share, kind) =>
  h("span.meter", { class: kind, style: { "--share": share }, "aria-hidden": true });
export const empty = (title, ...more) => h("div.empty", h("strong", title), more);
export const tile = (label, value, note) => h("div.tile", h("span", label), h("strong", value), h("small", note));
export const cardHead = (title, ...more) => h("header.card-head", h("h2", title), more);

export const playerColour = (seat) => (seat == null ? "var(--faint)" : `var(--player-${seat % 10})`);

export function avatar(timeline, player) {
  const initial = [...timeline.name(player)][0] ?? "?";
  return h(
    "span.avatar",
    { style: { "--colour": playerColour(timeline.seats.get(player)) }, "aria-hidden": true },
    initial,
  );
}

export function teamBadge(team) {
  return team && h("span.chip", { class: team === "wolf" ? "danger" : "" }, team === "wolf" ? "◆ Wolf" : capital(team));
}

export function statusBadge(game, live) {
  if (game.ended) return h("span.chip", "Ended");
  return live ? h("span.chip.good", "● Live") : h("span.chip", "Unfinished");
}

/** Why a game needs attention, as a link to the line. */
export function alertLink(game, alert) {
  const name = own(game.names, alert.player) ?? alert.player ?? "Anonymous";
  const [kind, label, detail] = {
    rude: ["danger", "! Rude", [h("b", name), " ", h("q", alert.text)]],
    rise: ["warning", "▲ Suspicion", [h("b", name), ` rose from ${percent(alert.before)} to ${percent(alert.value)}`]],
    private: ["warning", "? All private", "No message is public. If the channel is, list it in game_start.public."],
  }[alert.kind];
  return h(
    "a.alert",
    { href: gameLink(game.game, alert.n) },
    h("span.chip", { class: kind }, label),
    h("span.clip", detail),
  );
}

export function table(headings, rows) {
  const head = h(
    "thead",
    h(
      "tr",
      headings.map((heading) => h("th", { scope: "col" }, heading)),
    ),
  );
  const body = h(
    "tbody",
    rows.map((cells) =>
      h(
        "tr",
        cells.map((cell) => h("td", cell)),
      ),
    ),
  );
  return h("div.scroll", { tabindex: 0 }, h("table.plain", head, body));
}

/** Says briefly what happened, to screen readers too. */
export function toast(message) {
  const note = h("p.toast", message);
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), 5000);
}

/** Runs a moderator's action, and shows why if it fails. */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(error.message);
  }
}
