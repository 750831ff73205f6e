// Searches every game's names and chat.

import { h } from "../dom.js";
import { accountLink, calendar, gameLink } from "../format.js";
import { cardHead, empty, highlighted, searchBox } from "../widgets.js";
import { accountTable } from "./accounts.js";
import { Pages } from "./pages.js";

export function searchPage(source, signal, place) {
  const sought = () => place.query.get("q");
  const pages = new Pages(source, signal, place, draw);

  function draw(read) {
    const [{ accounts }] = read;
    const lines = read.flatMap((page) => page.lines);
    if (!accounts.length && !lines.length) return h("section.card", empty("Nothing found"));
    return [
      accounts.length > 0 && h("section.card", cardHead("Accounts"), accountTable(accounts, sought())),
      lines.length > 0 &&
        h("section.card", cardHead("Lines", h("small", "Newest first")), h("ol.found", lines.map(line))),
    ];
  }

  function line(found) {
    const { game, n, name, account, at, text } = found;
    const who = h("b", name ?? "Anonymous");
    return h(
      "li",
      h(
        "p",
        account == null ? who : h("a", { href: accountLink(found) }, who),
        h("small", " in ", h("a", { href: gameLink(game, n) }, game), ` · ${calendar(at)}`),
      ),
      h("p.text", { dir: "auto" }, highlighted(text, ...sought().split(/\s+/))),
    );
  }

  function ask(changes) {
    place.setQuery(changes);
    if (sought()) pages.ask("search", { q: sought() }, "after");
    else pages.show(h("section.card", empty("Search every game", h("p", "Case and accents make no difference."))));
  }

  ask({});
  const box = searchBox("Search names and chat", sought(), (q) => ask({ q }));
  if (!sought()) requestAnimationFrame(() => box.focus());
  return { element: h("div.page", h("h1", "Search"), h("div.toolbar.wide", box), pages.element), title: "Search" };
}
