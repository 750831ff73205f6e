// The transcript. Only a window of it is in the page, so a long game costs no more than a short one.

import { h, patch } from "../dom.js";
import { line, remarks } from "./lines.js";
import { lastUpTo } from "./timeline.js";

// Enough of the shortest lines to fill the screen four times.
const WINDOW = Math.max(200, Math.ceil(screen.height / 6));
// Each move of the slider paints the whole window anew, so it is then only just over a screenful.
const SLIDING_WINDOW = Math.ceil(WINDOW / 4);
const BOTTOM_PIXELS = 24;

export class Chat {
  element = h("div.chat", { tabindex: 0, role: "group", "aria-label": "Chat. The arrow keys move between lines." });
  /**
   * The reader's place: the line with this `n` lies `offset` pixels from the top. Null keeps the newest line in view.
   * Only the reader moves it, so it outlasts a filter that hides its line.
   */
  place = null;
  /** The `n` of the line that was last pointed out. */
  marked = null;
  #view;
  #onMove;
  #rows = [];
  #from = 0;
  #sliding = false;
  #drawn = new WeakMap();
  /** Where the chat was last seen to be scrolled to. Any other scroll is the reader's. */
  #top = 0;

  constructor(view, onMove) {
    this.#view = view;
    this.#onMove = onMove;
    this.element.onscroll = () => this.#noteScroll() && this.#draw();
    this.element.onkeydown = (event) => this.#key(event);
  }

  show(rows) {
    // A scroll's event comes a frame late, and must not be undone before then.
    this.#noteScroll();
    this.#rows = rows;
    this.#draw();
  }

  /** Keeps the last line in view. `isPast` says that the slider has gone back from the latest. */
  follow(isPast) {
    this.#noteScroll();
    this.#sliding = isPast;
    this.place = this.marked = null;
  }

  /** Makes a line the reader's place, so that it stays where it is when the lines around it change. */
  hold(node) {
    if (this.place) this.place = this.#placeOf(node);
  }

  /** Marks the line with this `n`, or the last before it, and brings it into view. */
  reveal(n) {
    const row = this.#rows[this.#indexOf(n)];
    if (!row) return null;
    const node = this.nodeOf(row.n);
    this.marked = row.n;
    this.place =
      node && this.isInView(node) ? this.#placeOf(node) : { n: row.n, offset: this.element.clientHeight / 3 };
    this.#draw();
    this.#onMove();
    return this.nodeOf(row.n);
  }

  nodeOf(n) {
    return this.element.querySelector(`[data-n="${n}"]`);
  }

  isInView({ offsetTop, offsetHeight }) {
    const { scrollTop, clientHeight } = this.element;
    return (
      offsetTop >= scrollTop - 1 && offsetTop + Math.min(offsetHeight, clientHeight / 2) <= scrollTop + clientHeight
    );
  }

  #indexOf(n) {
    return Math.max(0, lastUpTo(this.#rows, n));
  }

  #placeOf(node) {
    return { n: Number(node.dataset.n), offset: node.offsetTop - this.element.scrollTop };
  }

  #draw() {
    const { element, place } = this;
    const index = place ? this.#indexOf(place.n) : this.#rows.length;
    // The window moves in steps, which leaves a smooth scroll alone between them.
    if (Math.abs(index - this.#from - WINDOW / 2) > WINDOW / 6) this.#from = index - (WINDOW >> 1);
    const size = this.#sliding && !place && this.#rows.length > WINDOW ? SLIDING_WINDOW : WINDOW;
    this.#from = Math.max(0, Math.min(place ? this.#from : Infinity, this.#rows.length - size));
    this.#fill(this.#rows.slice(this.#from, this.#from + WINDOW).map((row) => this.#node(row)));
    const node = place && element.children[index - this.#from];
    const top = node ? node.offsetTop - place.offset : element.scrollHeight;
    if (Math.abs(top - element.scrollTop) >= 1) element.scrollTop = top;
    this.#top = element.scrollTop;
  }

  #fill(wanted) {
    const { element } = this;
    const keep = new Set(wanted);
    for (const node of [...element.children].filter((node) => !keep.has(node))) {
      if (node.contains(document.activeElement)) element.focus({ preventScroll: true });
      node.remove();
    }
    let next = element.firstChild;
    for (const node of wanted) {
      if (node === next) next = next.nextSibling;
      else element.insertBefore(node, next);
    }
  }

  /** A line is built once, and again only when what is said of it changes. */
  #node(row) {
    const said = remarks(this.#view, row);
    const version = JSON.stringify(said);
    const build = () => line(this.#view, row, said, { "data-n": row.n, tabindex: -1 });
    let drawn = this.#drawn.get(row);
    if (!drawn) this.#drawn.set(row, (drawn = { node: build(), version }));
    if (drawn.version !== version) patch(drawn.node, [...build().childNodes]);
    drawn.version = version;
    drawn.node.classList.toggle("marked", row.n === this.marked);
    return drawn.node;
  }

  /** Takes the reader's place from the scroll, if the reader has moved it. */
  #noteScroll() {
    const { scrollTop, scrollHeight, clientHeight, children } = this.element;
    if (scrollTop === this.#top || !clientHeight) return false;
    this.#top = scrollTop;
    const atEnd = this.#from + WINDOW >= this.#rows.length && scrollHeight - clientHeight - scrollTop < BOTTOM_PIXELS;
    const first = [...children].find((node) => node.offsetTop + node.offsetHeight > scrollTop);
    this.place = atEnd || !first ? null : this.#placeOf(first);
    this.#onMove();
    return true;
  }

  #key(event) {
    // The browser's own paging is animated, and stops when the window moves under it.
    const pages = { PageUp: -1, PageDown: 1 }[event.key];
    const current = event.target.closest(".line");
    const from = current && this.isInView(current) ? Number(current.dataset.n) : null;
    const here = from === null ? null : this.#indexOf(from);
    const last = this.#rows.length - 1;
    const entry = this.place ? this.#indexOf(this.place.n) : last;
    const step = (by) => (here === null ? entry : here + by);
    const index = { ArrowUp: step(-1), ArrowDown: step(1), Home: 0, End: last }[event.key];
    if (!pages && index === undefined) return;
    event.preventDefault();
    if (pages) {
      this.element.scrollTop += pages * 0.9 * this.element.clientHeight;
      if (this.#noteScroll()) this.#draw();
    } else if (last >= 0) {
      this.reveal(this.#rows[Math.max(0, Math.min(index, last))].n).focus({ preventScroll: true });
      if (event.key === "End") this.place = null;
    }
  }
}
