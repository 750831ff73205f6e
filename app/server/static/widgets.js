// Small parts that several views share.

import { h } from "./dom.js";
import { capital, folded, grouped } from "./format.js";

export const meter = (share, kind) =>
  h("span.meter", { class: kind, style: { "--share": share }, "aria-hidden": true });
export const empty = (title, ...more) => h("div.empty", h("strong", title), more);
export const tile = (label, value, note) => h("div.tile", h("span", label), h("strong", value), h("small", note));
export const cardHead = (title, ...more) => h("header.card-head", h("h2", title), more);

/** How many seats have a colour of the theme's. Later ones are darker or paler, a golden angle of hue apart. */
export const PLAIN_SEATS = 10;

export function playerColour(seat) {
  if (seat == null) return "var(--faint)";
  if (seat < PLAIN_SEATS) return `var(--player-${seat})`;
  const hue = (seat * 137.508) % 360;
  return `light-dark(oklch(0.38 0.11 ${hue}), oklch(0.9 0.09 ${hue}))`;
}

export const avatar = (name, seat) =>
  h("span.avatar", { style: { "--colour": playerColour(seat) }, "aria-hidden": true }, [...name][0] ?? "?");

export function teamBadge(team, role) {
  if (!team && !role) return null;
  const title = [role, team].filter(Boolean).join(", ");
  return h("span.chip", { class: team === "wolf" && "danger", title }, team === "wolf" && "◆ ", capital(role || team));
}

/** The text, with each place marked where one of `queries` is found, whatever its case and accents. */
export function highlighted(text, ...queries) {
  const sought = queries.map((query) => folded(query ?? "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).filter(Boolean);
  if (sought.length === 0) return text;
  const plain = [...text].map(folded);
  // Folding changes lengths, so each folded unit remembers its letter.
  const origins = plain.flatMap((letter, index) => Array(letter.length).fill(index));
  const span = ({ index, 0: found }) => [origins[index], origins[index + found.length] ?? plain.length];
  return marked(text, [...plain.join("").matchAll(new RegExp(sought.join("|"), "g"))].map(span));
}

/** The text from letter `start` on, with each `[from, to]` of its letters marked. The spans are in order. */
export function marked(text, spans, start = 0) {
  const letters = [...text];
  const parts = [start > 0 && "…"];
  let done = start;
  for (const [from, to] of spans) {
    parts.push(letters.slice(done, from).join(""), h("mark", letters.slice(Math.max(done, from), to).join("")));
    done = Math.max(done, to);
  }
  return [parts, letters.slice(done).join("")];
}

export function statusBadge(game, live) {
  if (game.ended) return h("span.chip", "Ended");
  if (game.expired) return h("span.chip", { title: "It went idle without ending" }, "Expired");
  return live ? h("span.chip.good", "● Live") : h("span.chip", "Unfinished");
}

/** Buttons of which one is pressed. Each choice is `[value, label, count]`. */
export const choices = (all, chosen, choose) =>
  all.map(([value, label, number]) =>
    h(
      "button",
      { "aria-pressed": value === chosen, onclick: () => choose(value) },
      label,
      number != null && h("span.count", grouped(number)),
    ),
  );

/** A box that calls `changed` with its text as it is typed. The "/" key goes to the page's first. */
export function searchBox(label, value, changed) {
  const props = { type: "search", value, placeholder: label, "aria-label": label };
  return h("input.search", { ...props, oninput: ({ target }) => changed(target.value.trim()) });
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
