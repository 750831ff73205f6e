// Why events were rejected, by reason and one by one.

import { h, oneAtATime, patch } from "./dom.js";
import { calendar, count, gameLink, grouped } from "./format.js";
import { cardHead, empty, table } from "./widgets.js";

const PAGE = 100;

export function rejectionsPage(source, signal) {
  const [reasons, latest] = [h("section.card"), h("section.card")];
  const link = (game) => h("a", { href: gameLink(game) }, game);
  const nextWatch = oneAtATime(signal);
  const ask = (limit) => source.watch(`rejections?limit=${limit}`, draw, nextWatch());

  function draw({ rejections, groups, kept, full }) {
    const group = ({ count, reason, games, at }) => [
      grouped(count),
      reason,
      games.map((game, index) => [index > 0 && ", ", link(game)]),
      calendar(at),
    ];
    const one = ({ at, game, type, seq, reason }) => [
      calendar(at),
      game == null ? "–" : link(game),
      type ?? "–",
      seq ?? "–",
      reason,
    ];
    patch(
      reasons,
      cardHead("By reason", h("small", "Their content may be private, so it is not kept here")),
      full && h("p.notice", `Only the latest ${count(kept, "rejection")} are kept. There may have been more.`),
      kept ? table(["Events", "Reason", "Games", "Latest"], groups.map(group)) : empty("No event has been rejected"),
    );
    latest.hidden = kept === 0;
    patch(
      latest,
      cardHead("One by one", h("small", `The latest ${grouped(rejections.length)} of ${grouped(kept)}`)),
      table(["When", "Game", "Type", "seq", "Reason"], rejections.map(one)),
      rejections.length < kept &&
        h("button.button.more", { onclick: () => ask(Math.min(kept, rejections.length + 3 * PAGE)) }, "Show more"),
    );
  }

  ask(PAGE);
  return { element: h("div.page", h("h1", "Rejected events"), reasons, latest), title: "Rejected events" };
}
