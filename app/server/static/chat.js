// The transcript. Only a window of it is in the page, so a long game costs no more than a short one.

import { h, patch } from "./dom.js";
import { line } from "./lines.js";

// Enough of the shortest lines to fill the screen twice.
const WINDOW = Math.max(60, Math.ceil(screen.height / 12));
const STEP = 20;
const EDGE_PIXELS = 300;

export class Chat {
  element = h("div.chat", { tabindex: 0, role: "group", "aria-label": "Chat. The arrow keys move between lines." });
  /** Whether the newest line is kept in view. */
  following = true;
  #view;
  #whole;
  #onFollowing;
  #rows = [];
  #from = 0;
  #marked = null;
  #drawn = new WeakMap();
  #placedAt = null;

  /** A game of up to `whole` lines is all in the page. */
  constructor(view, whole, onFollowing) {
    this.#whole = whole;
    this.#view = view;
    this.#onFollowing = onFollowing;
    this.element.onscroll = () => this.#scrolled();
    this.element.onkeydown = (event) => this.#key(event);
  }

  get #size() {
    return this.#view.timeline.rows.length <= this.#whole ? this.#whole : WINDOW;
  }

  show(rows) {
    this.#rows = rows;
    this.#draw(this.following ? rows.length : this.#from);
    if (this.following) this.#scrollTo(this.element.scrollHeight);
  }

  follow() {
    this.following = true;
    this.#marked = null;
  }

  /** Marks the line with this `n`, or the last before it, and brings it into view. */
  reveal(n) {
    const index = Math.max(
      0,
      this.#rows.findLastIndex((row) => row.n <= n),
    );
    this.#marked = this.#rows[index]?.n;
    this.#setFollowing(false);
    this.#draw(index - (this.#size >> 1));
    const node = this.element.children[index - this.#from];
    if (node) this.#scrollTo(node.offsetTop - this.element.clientHeight / 3);
    return node;
  }

  #draw(from) {
    this.#from = Math.max(0, Math.min(from, this.#rows.length - this.#size));
    const wanted = this.#rows.slice(this.#from, this.#from + this.#size).map((row) => this.#node(row));
    const keep = new Set(wanted);
    const anchor = [...this.element.children].find((node) => keep.has(node));
    const before = anchor && anchor.offsetTop - this.element.scrollTop;
    for (const node of [...this.element.children]) if (!keep.has(node)) node.remove();
    let place = this.element.firstChild;
    for (const node of wanted) {
      if (node === place) place = place.nextSibling;
      else this.element.insertBefore(node, place);
    }
    if (anchor && anchor.offsetTop - this.element.scrollTop !== before) this.#scrollTo(anchor.offsetTop - before);
  }

  /** A line is built once, and again only if a moderator corrects it. */
  #node(row) {
    const act = this.#view.timeline.corrections.get(row.n);
    const build = () => line(this.#view, row, { "data-n": row.n, tabindex: -1 });
    let drawn = this.#drawn.get(row);
    if (!drawn) this.#drawn.set(row, (drawn = { node: build(), act }));
    if (drawn.act !== act) patch(drawn.node, [...build().childNodes]);
    drawn.act = act;
    drawn.node.classList.toggle("marked", row.n === this.#marked);
    return drawn.node;
  }

  #scrollTo(top) {
    this.element.scrollTop = top;
    this.#placedAt = this.element.scrollTop;
  }

  #scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    if (scrollTop === this.#placedAt) return;
    const below = scrollHeight - clientHeight - scrollTop;
    const atEnd = this.#from + this.#size >= this.#rows.length;
    this.#setFollowing(atEnd && below < 24);
    if (scrollTop < EDGE_PIXELS && this.#from > 0) this.#draw(this.#from - STEP);
    else if (below < EDGE_PIXELS && !atEnd) this.#draw(this.#from + STEP);
  }

  #setFollowing(following) {
    if (following === this.following) return;
    this.following = following;
    this.#onFollowing();
  }

  #key(event) {
    const current = event.target.closest(".line");
    const here = current ? this.#from + [...this.element.children].indexOf(current) : this.#rows.length;
    const index = { ArrowUp: here - 1, ArrowDown: here + 1, Home: 0, End: this.#rows.length - 1 }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    const row = this.#rows[Math.max(0, Math.min(index, this.#rows.length - 1))];
    if (row) this.reveal(row.n)?.focus({ preventScroll: true });
  }
}
