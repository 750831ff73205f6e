// A game's title, its open alerts, and what a moderator can do with it.

import { h, patch } from "../dom.js";
import { capital, count } from "../format.js";
import { alertLink, reviewLink } from "../kinds.js";
import { lastAddress } from "../place.js";
import { attempt, empty, statusBadge, toast } from "../widgets.js";

const ALERTS_SHOWN = 3;

export class Header {
  element = h("header.game-head");
  #source;
  #view;
  #redraw;
  /** A page of the game's open alerts. */
  #open = { alerts: [], next: null };
  #expanded = false;

  constructor(source, id, view, redraw, signal) {
    this.#source = source;
    this.#view = view;
    this.#redraw = redraw;
    source.watchAlerts({ game: id }, (open) => ((this.#open = open), redraw()), signal);
  }

  showMissing() {
    const all = h("a", { href: lastAddress("") }, "See all games");
    patch(
      this.element,
      empty("No such game", h("p", "It has not started, was deleted, or is not yours to see. ", all)),
    );
  }

  /** `state` is the moment on show, if the game has one yet. */
  show(game, state, isPast) {
    const source = this.#source;
    const seated = state ? [...state.players.values()].filter(({ seated }) => seated) : game.players;
    const facts = [
      game.community,
      capital(game.kind),
      count(seated.length, "player"),
      game.private > 0 && count(game.private, "private event"),
    ];
    const button = (label, action) => h("button.button.quiet", { onclick: () => attempt(action) }, label);
    patch(
      this.element,
      h(
        "div.title",
        h("a.back", { href: lastAddress(""), "aria-label": "All games" }, "←"),
        h("h1.clip", game.game),
        isPast ? h("span.chip.accent", "◷ Earlier") : statusBadge(game, source.live),
        h("span.facts.clip", facts.filter(Boolean).join(" · "), " · model ", h("code", game.model)),
        source.live && button("Export", () => exportGame(source, game.game)),
        source.live && button("Delete", () => deleteGame(source, game.game)),
      ),
      game.first > 0 && h("p.note", `The first ${count(game.first, "event")} of this game are no longer kept.`),
      source.notices?.(game),
      this.#open.alerts.length > 0 && this.#alerts(isPast ? state.row.n : Infinity),
    );
  }

  /** The bar stays when it is empty, or the slider would move under the pointer. */
  #alerts(upTo) {
    const alerts = this.#open.alerts.filter(({ n }) => n <= upTo);
    const toggle = () => ((this.#expanded = !this.#expanded), this.#redraw());
    const more = `${alerts.length - ALERTS_SHOWN}${this.#open.next ? "+" : ""} more`;
    const reveal = (n) => (event) => event.ctrlKey || event.metaKey || (event.preventDefault(), this.#view.reveal(n));
    const link = (alert) => alertLink(alert, { onclick: reveal(alert.n) });
    return h(
      "div.alerts",
      { class: this.#expanded && "expanded", key: "alerts" },
      h(
        "div.alert-links",
        alerts.slice(0, this.#expanded ? Infinity : ALERTS_SHOWN).map(link),
        alerts.length === 0 && h("small", "No alert yet at this moment"),
      ),
      alerts.length > ALERTS_SHOWN &&
        h("button.link", { onclick: toggle, "aria-expanded": this.#expanded }, this.#expanded ? "Show fewer" : more),
      this.#source.live && alerts.length > 0 && reviewLink(alerts[0]),
    );
  }
}

// A plain link could not send the token.
async function exportGame(source, id) {
  const href = URL.createObjectURL(await source.export(id));
  h("a", { href, download: `${id}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function deleteGame(source, id) {
  if (!confirm(`Delete ${id} and all its chat? This cannot be undone.`)) return;
  await source.remove(id);
  location.hash = lastAddress("");
  toast("The game was deleted.");
}
