// Starts the live dashboard.

import { h } from "./dom.js";
import { modelsPage } from "./models.js";
import { ServerSource } from "./server-source.js";
import { start } from "./shell.js";

const STATUS = { online: "● Connected", offline: "○ Reconnecting…", refused: "○ Signed out" };

const source = new ServerSource();
const status = h("span.connection", { role: "status" });
const signOut = h(
  "button.button.quiet",
  { hidden: true, onclick: () => ((source.token = null), location.reload()) },
  "Sign out",
);
const token = h("input", {
  id: "token",
  type: "password",
  required: true,
  pattern: "\\s*[!-~]+\\s*",
  autocomplete: "off",
});
const problem = h("p.problem", { role: "alert" });
const signIn = h(
  "dialog.card.sign-in",
  { "aria-label": "Sign in", oncancel: (event) => event.preventDefault() },
  h(
    "form",
    { onsubmit: (event) => (event.preventDefault(), (source.token = token.value.trim())) },
    h("h1", "Sign in"),
    h("p.note", "Scores would let players cheat, so only moderators see them."),
    h("label", { for: "token" }, "Moderator token"),
    token,
    problem,
    h("button.button.primary", "Sign in"),
  ),
);

source.addEventListener("status", ({ detail }) => {
  if (status.dataset.status !== detail) status.textContent = STATUS[(status.dataset.status = detail)];
  signOut.hidden = !source.token;
  problem.textContent = detail === "refused" && source.token ? "That is not the moderator token." : "";
  if (detail === "refused" && !signIn.open) signIn.showModal();
  if (detail === "online") signIn.close();
});

document.body.append(signIn);
start(source, { models: { label: "Models", page: modelsPage } }, [status, signOut]);
