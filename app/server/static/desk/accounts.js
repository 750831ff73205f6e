// The accounts, repeat offenders first.

import { h } from "../dom.js";
import { accountLink, count } from "../format.js";
import { empty, highlighted, searchBox, table } from "../widgets.js";
import { Pages } from "./pages.js";

export function accountsPage(source, signal, place) {
  const sought = () => place.query.get("q");
  const none = () =>
    sought()
      ? empty("No account has such a name")
      : empty("No account has an offence", h("p", "Any can be found by name."));
  const pages = new Pages(source, signal, place, (read) => {
    const accounts = read.flatMap((page) => page.accounts);
    return h("section.card", accounts.length ? accountTable(accounts, sought()) : none());
  });
  function ask(changes) {
    place.setQuery(changes);
    pages.ask("accounts", { q: sought() }, "offset");
  }
  ask({});
  const element = h(
    "div.page",
    h("h1", "Accounts"),
    h(
      "div.toolbar",
      h("small", "Most offences first. An offence is an alert of harm that nobody has dismissed."),
      searchBox("Search names", sought(), (q) => ask({ q })),
    ),
    pages.element,
  );
  return { element, title: "Accounts" };
}

export const offenceChip = (offences) =>
  offences > 0 && h("span.chip", { class: offences > 1 && "danger" }, offences > 1 && "↻ ", count(offences, "offence"));

export function accountTable(accounts, sought) {
  const row = (found) => [
    h("a", { href: accountLink(found) }, highlighted(found.account, sought)),
    offenceChip(found.offences),
    found.names.map((name, index) => [index > 0 && ", ", h("bdi", highlighted(name, sought))]),
    found.community ?? "–",
  ];
  return table(["Account", "Offences", "Names", "Community"], accounts.map(row));
}
