// Starts the live dashboard.

import { Connection } from "./connection.js";
import { accountPage } from "./desk/account.js";
import { accountsPage } from "./desk/accounts.js";
import { alertsPage } from "./desk/alerts.js";
import { auditPage } from "./desk/audit.js";
import { searchPage } from "./desk/search.js";
import { h, patch } from "./dom.js";
import { grouped } from "./format.js";
import { harmCount } from "./kinds.js";
import { modelsPage } from "./models.js";
import { rejectionsPage } from "./rejections.js";
import { ServerSource } from "./server-source.js";
import { Session, token } from "./session.js";
import { Shell } from "./shell.js";

const connection = new Connection();
const source = new ServerSource(connection);
const waiting = h("span.badge", { title: "Open alerts of harm" });
const name = h("small.me.clip");
const signOut = h("button.button.quiet", { onclick: () => session.signOut() }, "Sign out");
const signedIn = h("div.signed-in", { hidden: true }, connection.badge, name, signOut);
const shell = new Shell(source, {
  sections: {
    alerts: { label: ["Alerts", waiting], page: alertsPage },
    accounts: { label: "Accounts", page: accountsPage, itemPage: accountPage },
    search: { label: "Search", page: searchPage },
    audit: { label: "Audit", page: auditPage },
    models: { label: "Models", page: modelsPage },
    rejections: { label: "Rejected", page: rejectionsPage },
  },
  extras: signedIn,
  notices: [connection.notice],
});
const session = new Session(shell, source, signedIn);

function showStatus({ now, trouble, current_at, me, open }) {
  if (trouble) connection.failed(source, trouble, current_at && Date.now() - 1000 * (now - current_at));
  else connection.recovered(source);
  source.me = me;
  patch(waiting, harmCount(open) > 0 && grouped(harmCount(open)));
  patch(name, token() && me.name);
  signOut.hidden = !token();
  session.admitted();
}

source.watch("status", showStatus, new AbortController().signal);
