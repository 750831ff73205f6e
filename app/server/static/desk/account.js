// One person: their names, alerts, games, and what was decided about them.

import { h, patch } from "../dom.js";
import { calendar, count, gameLink } from "../format.js";
import { lastAddress } from "../place.js";
import { attempt, cardHead, empty, table, toast } from "../widgets.js";
import { offenceChip } from "./accounts.js";
import { actionTable } from "./audit.js";
import { Queue } from "./queue.js";

export function accountPage(source, signal, place) {
  const { id } = place;
  const community = place.query.get("community");
  const [head, games, decisions] = [h("header.account-head"), h("section.card"), h("section.card")];
  const queue = new Queue(source, signal, place);
  const body = h("div.stack", { hidden: true }, queue.element, decisions, games);

  async function erase() {
    const warning = `This removes every word and name of ${id}, for good. To go on, type the account’s id:`;
    const typed = prompt(warning);
    if (typed === null) return;
    if (typed.trim() !== id) return toast("That is not the account’s id, so nothing was erased.");
    await source.erase(id, community);
    location.replace(lastAddress("accounts"));
    toast("The account was erased.");
  }

  function draw(account) {
    body.hidden = !account;
    if (!account) return patch(head, empty("No such account", h("p", "It was erased, or is not yours to see.")));
    const facts = [account.community, count(account.game_count, "game")];
    patch(
      head,
      h(
        "div.title",
        h("a.back", { href: lastAddress("accounts"), "aria-label": "All accounts" }, "←"),
        h("h1.clip", id),
        offenceChip(account.offences),
        h("span.facts.clip", facts.filter(Boolean).join(" · ")),
        source.me?.admin && h("button.button.quiet", { onclick: () => attempt(erase) }, "Erase"),
      ),
      h(
        "p.note",
        "Known as ",
        account.names.map((name, index) => [index > 0 && ", ", h("b", name)]),
      ),
    );
    const all = `#/audit?${new URLSearchParams({ account: id })}`;
    patch(
      decisions,
      cardHead("Decisions", h("small", h("a", { href: all }, "In the audit log"))),
      account.decisions.length ? actionTable(account.decisions) : empty("No decisions yet"),
    );
    const game = ({ game, started_at, names, spectator }) => [
      h("a", { href: gameLink(game) }, game),
      calendar(started_at),
      [names.join(", "), spectator && [" ", h("span.chip", "spectator")]],
    ];
    const shown = account.games.length < account.game_count && h("small", `The latest ${account.games.length}`);
    patch(games, cardHead("Games", shown), table(["Game", "Began", "As"], account.games.map(game)));
  }

  source.watchAccount(id, community, draw, signal);
  queue.ask({ account: id, community, state: "all" });
  return { element: h("div.page", head, body), title: id };
}
