// Who decided, corrected, deleted and erased what.

import { h } from "../dom.js";
import { accountLink, calendar, gameLink } from "../format.js";
import { kindChip } from "../kinds.js";
import { empty, searchBox, table } from "../widgets.js";
import { decisionChip } from "./decisions.js";
import { Pages } from "./pages.js";

const FILTERS = { by: "Moderator", account: "Account id", game: "Game id" };

export function auditPage(source, signal, place) {
  const pages = new Pages(source, signal, place, (read) => {
    const actions = read.flatMap((page) => page.audit);
    return h("section.card", actions.length ? actionTable(actions) : empty("Nothing on record"));
  });
  function ask(changes) {
    place.setQuery(changes);
    pages.ask("audit", Object.fromEntries(Object.keys(FILTERS).map((name) => [name, place.query.get(name)])), "after");
  }
  const box = ([name, label]) => searchBox(label, place.query.get(name), (value) => ask({ [name]: value }));
  ask({});
  const element = h(
    "div.page",
    h("h1", "Audit log"),
    h(
      "div.toolbar",
      h("small", "Every decision, correction, deletion and erasure, newest first."),
      h("div.fields", Object.entries(FILTERS).map(box)),
    ),
    pages.element,
  );
  return { element, title: "Audit log" };
}

export function actionTable(actions) {
  const row = (action) => [
    calendar(action.at),
    action.by,
    deed(action),
    action.account != null && h("a", { href: accountLink(action) }, action.account),
    action.action === "deletion"
      ? action.game
      : action.game && h("a", { href: gameLink(action.game, action.n) }, action.game),
    action.note,
  ];
  return table(["When", "Moderator", "What", "Account", "Game", "Note"], actions.map(row));
}

function deed({ action, decision, harmless, kind, act, flags }) {
  if (action === "decision") return h("span.words", decisionChip(decision, harmless), kind && kindChip(kind));
  if (action === "deletion") return "Deleted the game";
  if (action === "erasure") return "Erased an account";
  const marks = flags && (flags.length ? flags.join(", ") : "not harmful");
  return `Corrected a line to ${[act, marks].filter(Boolean).join("; ")}`;
}
