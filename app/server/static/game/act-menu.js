// The menu that corrects a line's act. Pointing at the act opens it, so a correction is one click.
// It quotes its line and stays where it opened, since a live chat goes on moving behind it.

import { h, isTyping, patch } from "../dom.js";

const ACTS = "greeting question directive promise confirmation denial assertion expressive other".split(" ");
const HOVER_MS = 150;

/** Serves every line in `chat`, and calls `correct(n, act)`. */
export function actMenu(chat, correct, signal) {
  /** The line that the open menu belongs to. */
  let current = null;
  let timer;
  const choices = ACTS.map((act, index) =>
    h("button", { role: "menuitemradio", tabindex: -1, onclick: () => choose(current, act) }, h("kbd", index + 1), act),
  );
  const quote = h("small.clip", { "aria-hidden": true });
  const menu = h("div.act-menu", { role: "menu", "aria-label": "Correct the act", hidden: true }, quote, choices);
  const actOf = (line) => line?.querySelector("button.act");
  const hasFocus = () => menu.contains(document.activeElement);

  function open(line) {
    clearTimeout(timer);
    current = line;
    menu.hidden = false;
    patch(quote, h("b", line.querySelector(".speaker").textContent), " ", line.querySelector(".text").textContent);
    choices.forEach((choice, index) => choice.setAttribute("aria-checked", ACTS[index] === actOf(line).dataset.act));
    const chip = actOf(line).getBoundingClientRect();
    // Above the act, it leaves the line itself readable.
    const fitsAbove = chip.top > menu.offsetHeight;
    menu.style.left = `${Math.max(8, Math.min(chip.left, innerWidth - menu.offsetWidth - 8))}px`;
    menu.style.top = `${fitsAbove ? chip.top - menu.offsetHeight - 2 : chip.bottom + 2}px`;
  }

  function openAndFocus(line) {
    open(line);
    menu.querySelector("[aria-checked=true]").focus({ preventScroll: true });
  }

  function close() {
    clearTimeout(timer);
    if (current && hasFocus()) (current.isConnected ? current : chat.element).focus({ preventScroll: true });
    menu.hidden = true;
    current = null;
  }

  /** A menu that has the focus stays open wherever the pointer goes. */
  const left = () => hasFocus() || close();

  function choose(line, act) {
    close();
    if (act !== actOf(line).dataset.act) correct(Number(line.dataset.n), act);
  }

  function later(action) {
    clearTimeout(timer);
    timer = setTimeout(action, HOVER_MS);
  }

  /** While the menu is open its keys are its own, wherever the focus is. */
  function menuKey(event) {
    if (!current || isTyping(event)) return;
    const step = hasFocus() && { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -3, ArrowDown: 3 }[event.key];
    if (step) choices.at((choices.indexOf(event.target) + step) % choices.length).focus();
    else if (ACTS[event.key - 1]) choose(current, ACTS[event.key - 1]);
    else if (event.key === "Escape" || (event.key === "Tab" && hasFocus())) close();
    else return left();
    event.preventDefault();
    event.stopPropagation();
  }

  function lineKey(event) {
    const line = event.target.closest(".line");
    const act = ACTS[event.key - 1];
    if (!actOf(line) || isTyping(event) || !(act || event.key === "Enter")) return;
    event.preventDefault();
    // Nothing is corrected unseen: a line that has scrolled away comes back first.
    if (!chat.isInView(line)) chat.reveal(Number(line.dataset.n));
    else if (act) choose(line, act);
    else openAndFocus(line);
  }

  chat.element.addEventListener("pointermove", ({ target, pointerType }) => {
    if (pointerType !== "mouse" || hasFocus()) return;
    const line = target.closest("button.act")?.closest(".line");
    later(line ? () => open(line) : left);
  });
  chat.element.addEventListener("click", ({ target }) => {
    if (target.closest("button.act")) openAndFocus(target.closest(".line"));
  });
  chat.element.addEventListener("wheel", close, { passive: true });
  chat.element.addEventListener("keydown", lineKey);
  addEventListener("keydown", menuKey, { capture: true, signal });
  chat.element.onmouseleave = menu.onmouseleave = () => later(left);
  menu.onpointermove = () => clearTimeout(timer);
  menu.addEventListener("focusout", () => later(left));
  return menu;
}
