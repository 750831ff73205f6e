// How one prediction reads in the chat. Everyone in a line has the name that they had when it was written.

import { h } from "../dom.js";
import { capital, percent } from "../format.js";
import { kindChip } from "../kinds.js";
import { avatar, highlighted, teamBadge } from "../widgets.js";

export const FATES = { vote: "voted out", night: "killed at night", other: "left the game" };
const VERDICTS = { GUILTY: "votes guilty on", INNOCENT: "votes innocent on", ABSTAIN: "abstains on" };
const RUDE = 0.7;
const SPOKEN = ["message", "edit", "private"];

/** All that can change how a line reads after it was written, up to the moment on show. */
export function remarks({ timeline, corrections, query, clock, n }, row) {
  if (!SPOKEN.includes(row.type)) return { query };
  const revisions = (row.type === "message" && timeline.revisions.get(row.seq)) || [];
  const latest = (type) => revisions.findLast((revision) => revision.type === type && revision.n <= n)?.n;
  return {
    ...timeline.labels.get(row.n),
    pending: corrections?.pending(row.n),
    edited: latest("edit"),
    deleted: latest("delete"),
    query,
    utc: clock.utc,
  };
}

export function line(view, row, said, props) {
  if (SPOKEN.includes(row.type)) return message(view, row, said, props);
  if (row.view?.phase)
    return h("div.line.divider", props, h("span", row.phase === "day" ? "☀\uFE0E " : "☾ ", row.view.phase));
  const [mark, ...words] = happening(view, row);
  const flags = row.flags?.map((flag) => [" ", kindChip(flag)]);
  return h(
    "div.line.happening",
    props,
    h("span.mark", { "aria-hidden": true }, mark),
    h("p", words, conflict(row), flags),
  );
}

function message(view, row, said, props) {
  const { timeline, select, seek, clock } = view;
  const name = timeline.name(row.player, row.n);
  const onclick = ({ target }) => row.player != null && select(row.player, target.closest(".line"));
  const head = h(
    "div.line-head",
    h("button.speaker.clip", { tabindex: -1, onclick }, highlighted(name, said.query)),
    row.type === "private" && h("span.chip", `private: ${row.channel}`),
    row.type === "edit" && pointer(view, timeline.messages.get(row.of_seq)?.n, "✎ edit of an earlier line"),
    row.act && actChip(view, row, said),
    moves(timeline, row),
    (said.flags ?? row.flags ?? []).map(kindChip),
    !(said.flags ?? row.flags) && row.rude >= RUDE && h("span.chip", `rude ${percent(row.rude)}`),
    said.flags?.length === 0 && h("span.chip.good", "✓ not harmful"),
    said.edited && pointer(view, said.edited, "✎ edited"),
    said.deleted && pointer(view, said.deleted, "✕ deleted"),
    Object.entries(row.codes ?? {}).map(([coder, code]) => h("span.chip", `${coder}: ${code}`)),
  );
  const when = h(
    "button.when",
    { tabindex: -1, title: "Go back to this moment", onclick: () => seek(row.n) },
    clock.spell(row.ts) || `#${row.n}`,
  );
  const withdrawn = (said.edited || said.deleted) && "withdrawn";
  const words = row.erased ? h("i", "Erased") : highlighted(row.text, said.query);
  const text = h("p.text", { dir: "auto", class: withdrawn }, words);
  return h("div.line.message", props, avatar(name, timeline.seats.get(row.player)), h("div.said", head, when, text));
}

function actChip({ corrections }, row, { act, pending }) {
  const correctable = corrections && row.type === "message";
  const [label, title] = pending
    ? [`… ${pending}`, "Sent, and not yet taken by the analyzer"]
    : act
      ? [`✓ ${act}`, `Corrected; the model said ${row.act}`]
      : [row.act, `${percent(row.act_p)} sure`];
  const props = { title, class: pending && "pending", "data-act": pending ?? act ?? row.act };
  return correctable
    ? h("button.chip.act", { ...props, tabindex: -1, "aria-haspopup": "menu" }, label)
    : h("span.chip.act", props, label);
}

function moves(timeline, row) {
  const name = (player) => timeline.name(player, row.n);
  const names = (players) => players.map(name).join(", ");
  // A reported check says it already.
  const unchecked = (players) => (players ?? []).filter((player) => !row.checks?.some((it) => it.player === player));
  const [accused, defended] = [row.accused, row.defended].map(unchecked);
  return [
    accused.length > 0 && h("span.chip.warning", `accuses ${names(accused)}`),
    !row.accused?.length && row.moves?.includes("accusation") && h("span.chip.warning", "accusation"),
    defended.length > 0 && h("span.chip.good", `defends ${names(defended)}`),
    (row.claimed_role || row.moves?.includes("role_claim")) &&
      h("span.chip.accent", `claims ${row.claimed_role ?? "a role"}`),
    row.retracted_role && h("span.chip.accent", "takes a claim back"),
    row.checks?.map(({ player, team }) => h("span.chip.accent", `checked ${name(player)}: ${team}`)),
    conflict(row),
  ];
}

const conflict = (row) => row.contradictions?.length > 0 && [" ", h("span.chip.danger", "≠ contradiction")];

/** A chip that leads to another line, if that line is known. */
const pointer = ({ reveal }, n, label) =>
  n == null ? h("span.chip", label) : h("button.chip", { tabindex: -1, onclick: () => reveal(n) }, label);

/** Any event that is not spoken and is no phase: its mark, then its words. */
function happening(view, row) {
  const { timeline, query } = view;
  const name = (player, n = row.n) => h("b", highlighted(timeline.name(player, n), query));
  const who = name(row.player);
  const shown = teamBadge(row.team, row.role);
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
      return ["✕", who, ` ${row.cause === "other" ? "" : "was "}${FATES[row.cause]} `, shown];
    case "reveal":
      return ["◎", who, " is revealed ", shown];
    case "action":
      if (timeline.kind === "werewolf" && Object.hasOwn(VERDICTS, row.action) && row.target)
        return ["§", who, ` ${VERDICTS[row.action]} `, name(row.target)];
      return ["•", who, " ", deed(timeline, row)];
    case "join":
      return ["+", who, " joins"];
    case "alias":
      if (row.substitute) return ["⇄", who, " takes the seat of ", name(row.player, row.n - 1)];
      return ["=", name(row.player, row.n - 1), " is now called ", who];
    case "delete": {
      const removed = timeline.messages.get(row.of_seq);
      if (!removed) return ["✕", "A line was deleted"];
      return ["✕", pointer(view, removed.n, "A line"), " of ", name(removed.player, removed.n), " was deleted"];
    }
    case "profile":
      return [
        "¶",
        who,
        " wrote: ",
        h("q", highlighted(row.text, query)),
        Object.entries(row.choices ?? {}).map(([game, choice]) => [" ", h("span.chip", `${game}: ${choice}`)]),
      ];
    case "game_end":
      return ["■", "The game ends", row.winner && [". Winner: ", h("b", capital(timeline.name(row.winner, row.n)))]];
    default:
      return ["•", row.type];
  }
}

export function deed(timeline, row) {
  return [
    h("span.chip.verb", row.action),
    row.object && ` ${row.object}`,
    row.target && ` → ${timeline.name(row.target, row.n)}`,
  ];
}
