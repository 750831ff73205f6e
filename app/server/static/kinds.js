// The kinds of flag and alert, and how an alert reads in one line.

import { h } from "./dom.js";
import { gameLink, own, percent } from "./format.js";
import { marked } from "./widgets.js";

const LEAD_LETTERS = 25;

/** The gravest first. Each has its label and its tone. */
export const KINDS = {
  self_harm: ["‼ Self-harm", "grave"],
  threat: ["‼ Threat", "grave"],
  sexual: ["! Sexual", "danger"],
  hate: ["! Hate", "danger"],
  personal_data: ["! Personal data", "danger"],
  insult: ["! Insult", "danger"],
  listed: ["Listed word", "warning"],
  spam: ["Spam", "warning"],
  all_private: ["? All private", "warning"],
  suspicion: ["▲ Suspicion", "accent"],
};

export const kindName = (kind) => own(KINDS, kind)?.[0].replace(/^\W+/, "") ?? kind;
export const toneOf = (kind) => own(KINDS, kind)?.[1] ?? "warning";
export const kindChip = (kind) => h("span.chip", { class: toneOf(kind) }, own(KINDS, kind)?.[0] ?? kind);

/** Whether a moderator must see to it. Suspicion is only of interest to the game. */
export const isHarm = (kind) => kind !== "suspicion";
/** Whether it is about someone's words. */
export const isFlag = (kind) => isHarm(kind) && kind !== "all_private";
export const harmCount = (counts) =>
  Object.entries(counts).reduce((sum, [kind, number]) => sum + (isHarm(kind) ? number : 0), 0);

export function alertWords({ kind, name, text, spans = [], before, value }) {
  if (kind === "all_private") return "No message is public. If the channel is, list it in game_start.public.";
  const who = h("b", name ?? "Anonymous");
  if (kind === "suspicion") return [who, ` rose from ${percent(before)} to ${percent(value)}`];
  // One line of a long post must show the words at issue.
  const first = spans[0]?.[0] ?? 0;
  return [who, " ", h("q", marked(text, spans, first > 2 * LEAD_LETTERS ? first - LEAD_LETTERS : 0))];
}

/** Why a game needs attention, as a link to the line. */
export const alertLink = (alert, props = {}) =>
  h(
    "a.alert",
    { href: gameLink(alert.game, alert.n), key: alert.id, ...props },
    kindChip(alert.kind),
    h("span.clip", alertWords(alert)),
  );

/** Opens the queue on one game, at the tab of its gravest alert. */
export function reviewLink({ game, kind }) {
  const query = new URLSearchParams(isHarm(kind) ? { game } : { game, tab: "suspicion" });
  return h("a.button", { href: `#/alerts?${query}`, "aria-label": `Review the alerts of ${game}` }, "Review");
}
