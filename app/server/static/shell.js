// The frame around every page: the top bar, the theme and the routes.

import { h } from "./dom.js";
import { gamePage } from "./game.js";
import { gamesPage } from "./games.js";

const THEME = "tellstream-theme";

/** `pages` maps a path to `{ label, page }`, beside the games. `extras` go in the top bar. */
export function start(source, pages = {}, extras = []) {
  const main = h("main", { tabindex: -1 });
  const links = Object.entries({ "": { label: "Games" }, ...pages }).map(([path, { label }]) =>
    h("a", { href: `#/${path}` }, label),
  );
  const brand = h("a.brand", { href: "#/" }, h("span.logo", { "aria-hidden": true }), h("span", "tellstream"));
  const bar = h("header.bar", brand, h("nav", links), extras, themeButton());
  document.body.append(bar, main, h("div", { id: "toasts", role: "status" }));
  let current = null;

  function route() {
    const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
    if (path !== current?.path) {
      current?.leaving.abort();
      const leaving = new AbortController();
      current = { path, leaving, ...pageAt(path, leaving.signal) };
      main.replaceChildren(current.element);
      main.focus({ preventScroll: true });
      scrollTo(0, 0);
      document.title = `${current.title} · tellstream`;
      const here = Object.hasOwn(pages, path) ? `#/${path}` : "#/";
      for (const link of links) link.ariaCurrent = link.hash === here ? "page" : null;
    }
    current.open?.(new URLSearchParams(query));
  }

  function pageAt(path, signal) {
    if (path.startsWith("games/")) return gamePage(source, decodeURIComponent(path.slice("games/".length)), signal);
    return Object.hasOwn(pages, path) ? pages[path].page(source, signal) : gamesPage(source, signal);
  }

  addEventListener("hashchange", route);
  // A link to the place already shown changes no hash, but should still bring its line into view.
  addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && route());
  addEventListener("keydown", (event) => {
    const search = main.querySelector(".search");
    if (event.key !== "/" || !search || event.target.matches("input")) return;
    event.preventDefault();
    search.focus();
  });
  route();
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
