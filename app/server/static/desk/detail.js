// The chosen alert in full: the lines around it, whose it is, and the decisions.

import { h, patch } from "../dom.js";
import { accountLink, calendar, count, gameLink, percent } from "../format.js";
import { alertWords, isFlag, kindChip } from "../kinds.js";
import { empty, marked } from "../widgets.js";
import { appliesTo, decisionChip, DECISIONS, isDecided, keyButton, stands } from "./decisions.js";

const MAX_NOTE_LENGTH = 2000;

export class Detail {
  /** An alert's id to the note typed for it, so that a note never goes with another alert's decision. */
  notes = new Map();
  note = h("textarea", {
    rows: 2,
    maxlength: MAX_NOTE_LENGTH,
    placeholder: "A note for the record (n)",
    "aria-label": "Note",
    oninput: () => this.notes.set(this.#id, this.note.value),
  });
  #id = null;
  #queue;
  #head = h("header.card-head");
  #lines = h("div.context");
  #buttons = h("div.decisions");
  #form = h("div.deciding", this.#buttons, this.note);
  element = h("section.card.detail", { "aria-label": "The chosen alert" }, this.#head, this.#form, this.#lines);

  /** `queue` has `decide(alert, choice)`, `reopen(alert)` and `closeDetail()`. */
  constructor(queue) {
    this.#queue = queue;
  }

  show(alert) {
    this.#id = alert?.id;
    this.#head.hidden = this.#form.hidden = !alert;
    if (!alert) return patch(this.#lines, empty("Choose an alert"));
    const note = this.notes.get(alert.id) ?? "";
    if (this.note.value !== note) this.note.value = note;
    patch(this.#head, this.#title(alert));
    patch(this.#buttons, this.#choices(alert));
    patch(this.#lines, context(alert), record(alert));
  }

  #title(alert) {
    const { kind, name, account, value } = alert;
    const who = name ?? (kind === "all_private" ? alert.game : "Anonymous");
    return [
      kindChip(kind),
      h("h2.clip", account == null ? who : h("a", { href: accountLink(alert), title: "Their account (a)" }, who)),
      isFlag(kind) && value > 0 && h("small", `${percent(value)} sure`),
      h("button.button.quiet.close", { onclick: () => this.#queue.closeDetail() }, "Close"),
    ];
  }

  #choices(alert) {
    const choice = ([key, choice]) =>
      appliesTo(choice, alert) &&
      keyButton(key, choice.label, {
        "aria-pressed": stands(choice, alert),
        onclick: () => this.#queue.decide(alert, choice),
      });
    const undo = keyButton("u", "Undo", { disabled: !isDecided(alert), onclick: () => this.#queue.reopen(alert) });
    return [Object.entries(DECISIONS).map(choice), undo];
  }
}

function context(alert) {
  const said = ({ n, name, text, spans = [] }) =>
    h(
      "li",
      { key: n, class: n === alert.n && "flagged" },
      h("b", name ?? "Anonymous"),
      h("p.text", { dir: "auto" }, marked(text, spans)),
    );
  // An alert keeps its words even when its line does not, and a name can be flagged with no line at all.
  const own = alert.text ? [alert] : [];
  const lines = [...alert.context.filter(({ n }) => !own.length || n !== alert.n), ...own].sort((a, b) => a.n - b.n);
  return [!isFlag(alert.kind) && h("p.note", alertWords(alert)), h("ol", lines.map(said))];
}

function record({ game, n, at, community, offences, decision, private: isPrivate }) {
  const facts = [
    isPrivate && "a private channel",
    community,
    calendar(at),
    offences > 1 && `${count(offences, "offence")} on this account`,
  ];
  return h(
    "footer",
    h(
      "p",
      h("a", { href: gameLink(game, n), title: "Enter" }, `Open in ${game}`),
      " · ",
      facts.filter(Boolean).join(" · "),
    ),
    decision &&
      h(
        "p",
        decisionChip(decision.decision, decision.harmless),
        ` by ${decision.by}, ${calendar(decision.at)}`,
        decision.note && [": ", h("q", decision.note)],
      ),
  );
}
