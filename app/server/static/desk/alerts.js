// The queue's page: its two tabs and its filters.

import { h, patch } from "../dom.js";
import { capital } from "../format.js";
import { harmCount, isHarm, kindName, KINDS } from "../kinds.js";
import { choices, searchBox } from "../widgets.js";
import { Queue } from "./queue.js";

const STATES = ["open", "decided", "dismissed", "warned", "muted", "banned", "lapsed", "all"];
const KEYS = { move: ["j", "k"], "open the game": ["Enter"], "open the account": ["a"] };
const HARMS = Object.keys(KINDS).filter(isHarm);

export function alertsPage(source, signal, place) {
  const given = (name) => place.query.get(name) || null;
  const onSuspicion = () => given("tab") === "suspicion";
  const tabs = h("div.filters", { role: "group", "aria-label": "Show" });
  const queue = new Queue(source, signal, place, drawTabs);

  function drawTabs(counts) {
    const all = [
      ["", "Harm", harmCount(counts)],
      ["suspicion", "Suspicion", counts.suspicion ?? 0],
    ];
    patch(
      tabs,
      choices(all, onSuspicion() ? "suspicion" : "", (tab) => ask({ tab })),
    );
  }

  function ask(changes) {
    place.setQuery(changes);
    kind.disabled = onSuspicion();
    const [account, community, game] = ["account", "community", "game"].map(given);
    const kinds = onSuspicion() ? "suspicion" : kind.value || HARMS.join();
    queue.ask({ state: state.value, kind: kinds, account, community, game });
  }

  function select(name, options) {
    const option = ([value, label]) => h("option", { value, selected: value === given(name) }, label);
    const onchange = ({ target }) => ask({ [name]: target.value });
    return h("select", { "aria-label": capital(name), onchange }, options.map(option));
  }

  const kind = select("kind", [["", "Every kind"], ...HARMS.map((kind) => [kind, kindName(kind)])]);
  const state = select(
    "state",
    STATES.map((state) => [state, capital(state)]),
  );
  const boxes = ["account", "community", "game"].map((name) =>
    searchBox(`${capital(name)} id`, given(name), (value) => ask({ [name]: value })),
  );
  const hint = ([does, pressed]) =>
    h(
      "span",
      pressed.map((key) => h("kbd", key)),
      does,
    );
  const keys = h("p.keys", Object.entries(KEYS).map(hint));
  ask({});
  const element = h(
    "div.page",
    h("div.heading", h("h1", "Alerts"), keys),
    h("div.toolbar", tabs, h("div.fields", kind, state, boxes)),
    queue.element,
  );
  return { element, title: "Alerts" };
}
