// The panels under the chart: the players on the left, and on the right their votes, claims, actions or evidence.

import { h, patch } from "../dom.js";
import { verdictTiles } from "../verdict.js";
import { cardHead, choices } from "../widgets.js";
import { claimsBoard, conflictsIn } from "./claims.js";
import { Evidence } from "./evidence.js";
import { actions, people } from "./people.js";
import { ranking } from "./ranking.js";
import { relations } from "./relations.js";

const ACTIONS_AT_ONCE = 200;

export class Panels {
  /** The chosen tab. With none, a game shows its votes, and its recap once it has one. */
  tab = null;
  #view;
  #redraw;
  #evidence;
  #verdict = h("div.tiles");
  #left = h("section.card");
  #right = h("section.card.tabbed");
  #actions = ACTIONS_AT_ONCE;

  constructor(view, explain, redraw, signal) {
    this.#view = view;
    this.#redraw = redraw;
    this.#evidence = new Evidence(view, explain, signal);
    this.elements = [this.#verdict, h("div.pair", this.#left, this.#right, this.#evidence.element)];
  }

  show(game, state, isPast) {
    const view = this.#view;
    const { kind } = view.timeline;
    const explaining = kind === "werewolf" && view.player !== null;
    patch(this.#verdict, state.end && game.verdict && verdictTiles(game.verdict));
    patch(this.#left, (kind === "werewolf" ? ranking : people)(view, state));
    this.#right.hidden = explaining || kind === "chat";
    // It is the score in the ranking that is explained, which for the dead is an earlier one.
    if (explaining) this.#evidence.show(view.player, state.players.get(view.player)?.final?.n ?? state.row.n, !isPast);
    else this.#evidence.hide();
    const showMore = () => ((this.#actions += ACTIONS_AT_ONCE), this.#redraw());
    if (kind === "restaurant") patch(this.#right, actions(view, state, this.#actions, showMore));
    else patch(this.#right, !this.#right.hidden && this.#tabs(state));
  }

  #tabs(state) {
    if (state.claims.size === 0) return [cardHead("Who targets whom"), relations(this.#view, state)];
    const recap = Boolean(state.end) && [...state.claims.values()].some((entry) => entry.true != null);
    const tab = this.tab ?? (recap ? "claims" : "votes");
    const conflicts = conflictsIn(state).length;
    const badge = conflicts > 0 && h("span.badge", { title: "Contradictions" }, `≠ ${conflicts}`);
    const all = [
      ["votes", "Who targets whom"],
      ["claims", [recap ? "Claims: the recap" : "Claims", badge]],
    ];
    const choose = (chosen) => ((this.tab = chosen), this.#redraw());
    return [
      h("header.card-head", h("div.filters", { role: "group", "aria-label": "Show" }, choices(all, tab, choose))),
      (tab === "claims" ? claimsBoard : relations)(this.#view, state),
    ];
  }
}
