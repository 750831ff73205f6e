// Signing in and out. Every tab shares one token, and a tab without it holds no game and no copy of it.

import { h } from "./dom.js";

const TOKEN = "tellstream-token";

export const token = () => localStorage.getItem(TOKEN);

export class Session {
  #shell;
  #source;
  #signedIn;
  #asking = false;

  /** `signedIn` is the part of the top bar that only a moderator sees. */
  constructor(shell, source, signedIn) {
    this.#signedIn = signedIn;
    this.#shell = shell;
    this.#source = source;
    source.addEventListener("refused", () => this.#refused());
    addEventListener("storage", ({ key }) => (key === TOKEN || key === null) && this.#tokenChanged());
    // A page that the browser kept for Back has missed any sign-out since.
    addEventListener("pageshow", ({ persisted }) => persisted && this.#tokenChanged());
  }

  /** The server has let this tab in. */
  admitted() {
    this.#asking = this.#signedIn.hidden = false;
    if (!this.#shell.isOpen) this.#shell.open();
  }

  signOut() {
    localStorage.removeItem(TOKEN);
    this.#tokenChanged();
  }

  #tokenChanged() {
    if (!token()) sessionStorage.clear();
    this.#ask("");
    this.#source.refresh();
  }

  #refused() {
    const problem = this.#shell.isOpen ? "Your token is no longer valid." : "That is not a moderator’s token.";
    if (token()) this.#ask(problem);
    else if (!this.#asking) this.#ask("");
    localStorage.removeItem(TOKEN);
  }

  #ask(problem) {
    this.#asking = this.#signedIn.hidden = true;
    const box = h("input", {
      id: "token",
      type: "password",
      required: true,
      pattern: "\\s*[!-~]+\\s*",
      autocomplete: "off",
    });
    const onsubmit = (event) => {
      event.preventDefault();
      localStorage.setItem(TOKEN, box.value.trim());
      box.value = "";
      this.#source.refresh();
    };
    const element = h(
      "form.card.sign-in",
      { onsubmit },
      h("h1", "Sign in"),
      h("p.note", "Scores would let players cheat, so only moderators see them."),
      h("label", { for: "token" }, "Moderator token"),
      box,
      h("p.problem", { role: "alert" }, problem),
      h("button.button.primary", "Sign in"),
    );
    this.#shell.close({ element, title: "Sign in" });
    box.focus();
  }
}
