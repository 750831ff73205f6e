// How one prediction reads in the chat.

import { h } from "./dom.js";
import { capital, clock, percent } from "./format.js";
import { avatar, teamBadge } from "./widgets.js";

const RUDE = 0.5;
export const FATES = { vote: "voted out", night: "killed at night", other: "left the game" };

/** `view` has the `timeline`, `select(player)`, `seek(n)`, and `correctable`. */
export function line(view, row, props) {
  if (row.type === "message") return message(view, row, props);
  if (row.type === "phase")
    return h("div.line.divider", props, h("span", row.phase === "day" ? "☀\uFE0E " : "☾ ", row.title));
  const [mark, ...words] = happening(view.timeline, row);
  return h("div.line.happening", props, h("span.mark", { "aria-hidden": true }, mark), h("p", words));
}

function message({ timeline, select, seek, correctable }, row, props) {
  const corrected = timeline.corrections.get(row.n);
  const act = h(
    correctable ? "button.chip.act" : "span.chip.act",
    {
      tabindex: correctable ? -1 : null,
      "aria-haspopup": correctable ? "menu" : null,
      "data-act": corrected ?? row.act,
      title: corrected ? `Corrected; the model said ${row.act}` : `${percent(row.act_p)} sure`,
    },
    corrected ? `✓ ${corrected}` : row.act,
  );
  const targets = (row.accused ?? []).map((player) => timeline.name(player)).join(", ");
  const head = h(
    "div.line-head",
    h("button.speaker.clip", { tabindex: -1, onclick: () => select(row.player) }, timeline.name(row.player)),
    act,
    row.moves?.includes("accusation") && h("span.chip.warning", targets ? `accuses ${targets}` : "accusation"),
    row.moves?.includes("role_claim") && h("span.chip.accent", `claims ${row.claimed_role ?? "a role"}`),
    row.rude >= RUDE && h("span.chip.danger", `! rude ${percent(row.rude)}`),
    Object.entries(row.codes ?? {}).map(([coder, code]) => h("span.chip", `${coder}: ${code}`)),
    h(
      "button.when",
      { tabindex: -1, title: "Go back to this moment", onclick: () => seek(row.n) },
      clock(row.ts) || `#${row.n}`,
    ),
  );
  return h(
    "div.line.message",
    props,
    avatar(timeline, row.player),
    h("div", head, h("p.text", { dir: "auto" }, row.text)),
  );
}

/** Any event but a message or a phase: its mark, then its words. */
export function happening(timeline, row) {
  const name = (player) => h("b", timeline.name(player));
  const who = name(row.player);
  switch (row.type) {
    case "game_start":
      return [
        "▸",
        "The game starts",
        row.players && ` with ${row.players.length} players`,
        row.wolves ? `, ${row.wolves} of them hidden` : "",
      ];
    case "vote":
      if (row.target != null) return ["→", who, " votes for ", name(row.target)];
      return ["→", who, row.abstain ? " abstains" : " withdraws their vote"];
    case "elimination":
      return ["✕", who, ` ${row.cause === "other" ? "" : "was "}${FATES[row.cause]} `, teamBadge(row.team)];
    case "reveal":
      return ["◎", who, " is revealed ", teamBadge(row.team)];
    case "action":
      return ["•", who, " ", deed(timeline, row)];
    case "join":
      return ["+", who, " joins"];
    case "alias":
      return ["=", h("b", row.player), " is now also called ", h("b", row.name)];
    case "profile":
      return [
        "¶",
        who,
        " wrote: ",
        h("q", row.text),
        Object.entries(row.choices ?? {}).map(([game, choice]) => [" ", h("span.chip", `${game}: ${choice}`)]),
      ];
    case "game_end":
      return ["■", "The game ends", row.winner && [". Winner: ", h("b", capital(row.winner))]];
    default:
      return ["•", row.type];
  }
}

export function deed(timeline, row) {
  return [
    h("span.chip.verb", row.action),
    row.object && ` ${row.object}`,
    row.target && ` → ${timeline.name(row.target)}`,
  ];
}
