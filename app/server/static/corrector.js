// The menu that corrects a line's act. Pointing at the act opens it, so a correction is one click.

import { h } from "./dom.js";

const ACTS = [
  "greeting",
  "question",
  "directive",
  "promise",
  "confirmation",
  "denial",
  "assertion",
  "expressive",
  "other",
];
const HOVER_MS = 150;
// A pointer that was merely left there must not hold the chat still for long.
const PARKED_MS = 15_000;

/** Serves every line in `chat`. Calls `correct(n, act)`, and `hold(open)` so that the chat can stand still. */
export function corrector(chat, correct, hold) {
  let current = null;
  let timer;
  const choices = ACTS.map((act, index) =>
    h("button", { role: "menuitemradio", tabindex: -1, onclick: () => choose(current, act) }, h("kbd", index + 1), act),
  );
  const menu = h("div.corrector", { role: "menu", "aria-label": "Correct the act", hidden: true }, choices);
  const actOf = (line) => line?.querySelector(".act");

  function open(line) {
    clearTimeout(timer);
    current = line;
    menu.hidden = false;
    choices.forEach((choice, index) => choice.setAttribute("aria-checked", ACTS[index] === actOf(line).dataset.act));
    const chip = actOf(line).getBoundingClientRect();
    // Above the act, it leaves the line itself readable.
    const fitsAbove = chip.top > menu.offsetHeight;
    menu.style.left = `${Math.max(8, Math.min(chip.left, innerWidth - menu.offsetWidth - 8))}px`;
    menu.style.top = `${fitsAbove ? chip.top - menu.offsetHeight - 2 : chip.bottom + 2}px`;
    hold(true);
    later(left, PARKED_MS);
  }

  function close() {
    clearTimeout(timer);
    if (menu.hidden) return;
    if (menu.contains(document.activeElement)) current.focus({ preventScroll: true });
    menu.hidden = true;
    hold(false);
  }

  /** A menu that has the focus stays open wherever the pointer goes. */
  function left() {
    if (!menu.contains(document.activeElement)) close();
  }

  function choose(line, act) {
    close();
    if (act !== actOf(line).dataset.act) correct(Number(line.dataset.n), act);
  }

  function later(action, wait = HOVER_MS) {
    clearTimeout(timer);
    timer = setTimeout(action, wait);
  }

  function openAndFocus(line) {
    open(line);
    menu.querySelector("[aria-checked=true]").focus({ preventScroll: true });
  }

  chat.addEventListener("pointermove", ({ target, pointerType }) => {
    if (pointerType !== "mouse" || menu.contains(document.activeElement)) return;
    later(target.closest(".act") ? () => open(target.closest(".line")) : left);
  });
  chat.addEventListener("click", ({ target }) => target.closest(".act") && openAndFocus(target.closest(".line")));
  chat.addEventListener("wheel", close, { passive: true });
  chat.addEventListener("keydown", (event) => {
    const line = event.target.closest(".line");
    if (!actOf(line) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (ACTS[event.key - 1]) choose(line, ACTS[event.key - 1]);
    if (event.key !== "Enter") return;
    event.preventDefault();
    openAndFocus(line);
  });
  chat.onmouseleave = menu.onmouseleave = () => later(left);
  menu.onpointermove = () => later(left, PARKED_MS);
  menu.addEventListener("focusout", () => later(left));
  menu.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -3, ArrowDown: 3 }[event.key];
    if (step) choices.at((choices.indexOf(event.target) + step) % choices.length).focus();
    else if (ACTS[event.key - 1]) choose(current, ACTS[event.key - 1]);
    else if (event.key === "Escape" || event.key === "Tab") close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  return menu;
}
