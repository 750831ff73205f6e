// Finds words and names in a game's chat, of which the browser's own search sees only a window.

import { h, patch } from "../dom.js";
import { folded, grouped } from "../format.js";
import { searchBox } from "../widgets.js";
import { lastUpTo } from "./timeline.js";

export class Find {
  /** The lines to search. */
  rows = [];
  #view;
  #chat;
  #words = new WeakMap();
  #tally = h("small", { role: "status" });
  #box = searchBox("Search this chat", "", (query) => this.#typed(query));
  #steps = [
    h("button.button.quiet", { onclick: () => this.#step(-1), "aria-label": "Previous match" }, "↑"),
    h("button.button.quiet", { onclick: () => this.#step(1), "aria-label": "Next match" }, "↓"),
  ];
  element = h("div.find", this.#box, this.#tally, this.#steps);

  constructor(view, chat) {
    this.#view = view;
    this.#chat = chat;
    this.#box.value = view.query;
    this.#box.addEventListener("keydown", (event) => event.key === "Enter" && this.#step(event.shiftKey ? -1 : 1));
  }

  show() {
    const matches = this.#matches();
    const at = matches.findIndex((row) => row.n === this.#chat.marked) + 1;
    const found = `${at ? `${grouped(at)} of ` : ""}${grouped(matches.length)}`;
    patch(this.#tally, this.#view.query && (matches.length ? found : "No match"));
    for (const button of this.#steps) button.hidden = matches.length === 0;
  }

  #matches() {
    const sought = folded(this.#view.query);
    return sought ? this.rows.filter((row) => this.#wordsOf(row).includes(sought)) : [];
  }

  #wordsOf(row) {
    if (!this.#words.has(row)) {
      const speaker = row.player == null ? "" : this.#view.timeline.name(row.player, row.n);
      this.#words.set(row, folded(`${speaker}\n${row.text ?? ""}`));
    }
    return this.#words.get(row);
  }

  #typed(query) {
    this.#view.search(query);
    const matches = this.#matches();
    const from = this.#chat.place?.n ?? Infinity;
    const nearest = matches.find((row) => row.n >= from) ?? matches.at(-1);
    if (nearest) this.#chat.reveal(nearest.n);
  }

  #step(by) {
    const matches = this.#matches();
    const from = this.#chat.marked ?? this.#chat.place?.n ?? Infinity;
    const index = by > 0 ? lastUpTo(matches, from) + 1 : lastUpTo(matches, from - 1);
    if (matches.length) this.#chat.reveal(matches.at(index % matches.length).n);
  }
}
