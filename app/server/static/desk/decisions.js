// What a moderator can decide, and how a decision reads afterwards.

import { h } from "../dom.js";
import { capital } from "../format.js";
import { isFlag } from "../kinds.js";

/** By key. One that is `forHarm` needs a flagged line, and a person who wrote it. */
export const DECISIONS = {
  d: { label: "Dismiss", decision: "dismissed", harmless: false },
  h: { label: "Not harmful", decision: "dismissed", harmless: true, forHarm: true },
  w: { label: "Warn", decision: "warned", harmless: false, forHarm: true },
  m: { label: "Mute", decision: "muted", harmless: false, forHarm: true },
  b: { label: "Ban", decision: "banned", harmless: false, forHarm: true },
};

export const appliesTo = ({ forHarm }, { kind, state }) =>
  !["lapsed", "removed"].includes(state) && !(forHarm && !isFlag(kind));

export const isDecided = ({ state }) => Object.values(DECISIONS).some(({ decision }) => decision === state);

export const stands = ({ decision, harmless }, alert) =>
  alert.state === decision && harmless === Boolean(alert.decision?.harmless);

export function decisionChip(state, harmless) {
  const tone = { warned: "warning", muted: "warning", banned: "danger", reopened: "accent" }[state];
  return h("span.chip", { class: tone }, harmless ? "Not harmful" : capital(state));
}

/** A button that shows its key. */
export const keyButton = (key, label, props) => h("button.button", { key, ...props }, label, h("kbd", key));
