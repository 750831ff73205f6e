// A list that the server gives a page at a time. It is read once, so that it stays still while it is read.

import { h, oneAtATime, patch } from "../dom.js";
import { capital } from "../format.js";
import { withQuery } from "../server-source.js";
import { empty } from "../widgets.js";

export class Pages {
  element = h("div.stack");
  #source;
  #place;
  #draw;
  #nextAsking;
  /** How many pages to start with: as many as were open before Back or a reload, and after that one. */
  #wanted;

  /** `draw` turns the pages read so far into what to show. */
  constructor(source, signal, place, draw) {
    [this.#source, this.#place, this.#draw] = [source, place, draw];
    this.#nextAsking = oneAtATime(signal);
    this.#wanted = place.memory.pages || 1;
  }

  /** Reads `path` with `query`. A page's `next` goes back as the parameter `cursor`. */
  ask(path, query, cursor) {
    const signal = this.#nextAsking();
    const pages = [];
    const more = (label, wanted) =>
      h("button.button.more", { onclick: ({ target }) => ((target.disabled = true), read(wanted)) }, label);

    const read = async (wanted) => {
      let ending;
      try {
        while (pages.length < wanted && pages.at(-1)?.next !== null)
          pages.push(await this.#source.get(withQuery(path, { ...query, [cursor]: pages.at(-1)?.next }), signal));
        ending = pages.at(-1).next !== null && more("Show more", pages.length + 1);
      } catch (error) {
        ending = h(
          "div.card",
          empty("This could not be read", h("p", capital(error.message)), more("Try again", wanted)),
        );
      }
      if (signal.aborted) return;
      this.#place.remember({ pages: pages.length });
      patch(this.element, pages.length > 0 && this.#draw(pages), ending);
    };
    read(this.#wanted);
    this.#wanted = 1;
  }

  /** Shows this in place of a list. */
  show(...instead) {
    this.#nextAsking();
    patch(this.element, instead);
  }
}
