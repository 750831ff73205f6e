// The frame around every page: the top bar, the theme and the routes.

import { h, isTyping } from "./dom.js";
import { gamePage } from "./game/page.js";
import { gamesPage } from "./games.js";
import { lastAddress, Place } from "./place.js";

const THEME = "tellstream-theme";

export class Shell {
  #source;
  #sections;
  #main = h("main", { tabindex: -1 });
  #nav = h("nav");
  #leaving = null;
  #place = null;

  /**
   * `sections` maps the first part of a path to `{ label, page, itemPage }`, beside the games. A page is
   * `(source, signal, place) => { element, title }`. `extras` go in the top bar, and `notices` under the page.
   */
  constructor(source, { sections = {}, extras = [], notices = [] } = {}) {
    this.#source = source;
    this.#sections = new Map(Object.entries({ "": { label: "Games", page: gamesPage }, ...sections }));
    const brand = h("a.brand", { href: "#/" }, h("span.logo", { "aria-hidden": true }), h("span", "tellstream"));
    const bar = h("header.bar", brand, this.#nav, extras, themeButton());
    document.body.append(bar, this.#main, ...notices, h("div", { id: "toasts", role: "status" }));
    history.scrollRestoration = "manual";
    addEventListener("hashchange", () => this.isOpen && this.open());
    addEventListener("keydown", (event) => {
      const search = this.#main.querySelector(".search");
      if (event.key !== "/" || !search || isTyping(event)) return;
      event.preventDefault();
      search.focus();
    });
  }

  get isOpen() {
    return this.#place !== null;
  }

  /** Shows the page that the address names. */
  open() {
    this.#leaving?.abort();
    const { signal } = (this.#leaving = new AbortController());
    const place = (this.#place = Object.assign(new Place(), { reload: () => this.open() }));
    const here = this.#sections.has(place.section) ? place.section : "";
    const { page, itemPage = page } = this.#sections.get(here);
    const build = place.id === null ? page : place.section === "games" ? gamePage : itemPage;
    const link = ([section, { label }]) =>
      h("a", { href: lastAddress(section), "aria-current": section === here ? "page" : null }, label);
    this.#nav.replaceChildren(...[...this.#sections].filter(([, { label }]) => label).map(link));
    this.#show(build(this.#source, signal, place));
    keepScroll(this.#main, place, signal);
  }

  /** Stops the page and takes all of it out of the document. `instead` is shown in its place. */
  close(instead) {
    this.#leaving?.abort();
    this.#place = null;
    this.#nav.replaceChildren();
    document.getElementById("toasts").replaceChildren();
    this.#show(instead);
  }

  #show({ element, title }) {
    this.#main.replaceChildren(element);
    this.#main.focus({ preventScroll: true });
    document.title = `${title} · tellstream`;
  }
}

/** A page fills as its data arrives, so its scroll comes back once it is tall enough. */
function keepScroll(main, place, signal) {
  const { scroll = 0 } = place.memory;
  const growing = new ResizeObserver(() => {
    scrollTo(0, scroll);
    if (scrollY >= scroll - 1) settle();
  });
  const remember = () => place.remember({ scroll: scrollY });
  function settle() {
    growing.disconnect();
    addEventListener("scroll", remember, { signal });
  }
  growing.observe(main);
  for (const input of ["wheel", "pointerdown", "keydown"]) addEventListener(input, settle, { signal, passive: true });
  signal.addEventListener("abort", () => growing.disconnect());
}

function themeButton() {
  const root = document.documentElement;
  const apply = (theme) => theme && (root.dataset.theme = theme);
  apply(localStorage.getItem(THEME));
  function onclick() {
    const dark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.setItem(THEME, apply(dark ? "light" : "dark"));
  }
  return h(
    "button.button.quiet.theme",
    { onclick, "aria-label": "Switch between light and dark", title: "Light or dark" },
    "◐",
  );
}
