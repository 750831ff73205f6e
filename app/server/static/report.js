// Starts a report: the dashboard's views over data that is in the page itself.

import { h } from "./dom.js";
import { count, folded, gameLink, grouped, own } from "./format.js";
import { Shell } from "./shell.js";

const EVIDENCE_SHOWN = 12;
const SHOW = {
  all: () => true,
  attention: (game) => game.alerts.length > 0,
  live: (game) => !game.ended,
  ended: (game) => game.ended,
};

const read = (id) => JSON.parse(document.getElementById(id).textContent);
const { title, games, verdict, rejected, unread_files } = read("contents");
const places = new Map(games.map((game, index) => [game.game, index]));
const gameOf = (id) => games[places.get(id)];
let opened = [];

const source = {
  live: false,
  title,
  watchGames({ q, show, limit }, draw) {
    const found = games.filter((game) => folded([game.game, ...game.all_names].join("\n")).includes(folded(q)));
    const counts = Object.fromEntries(Object.entries(SHOW).map(([name, test]) => [name, found.filter(test).length]));
    draw({ games: found.filter(SHOW[show]).slice(0, limit), counts, verdict });
  },
  watchGame: (id, draw) => draw(gameOf(id)),
  watchAlerts: ({ game }, draw) => draw({ alerts: gameOf(game)?.alerts ?? [], next: null }),
  // Each game is parsed only when it is opened.
  follow: (id, take) => places.has(id) && take((opened = read(`game-${places.get(id)}`))),
  isStranger: async (game) => game.stranger && !game.trained_on,

  /** The report holds the evidence for a player's final score. An earlier moment gets the part of it that is past. */
  async explain(id, player, n) {
    const why = own(read(`evidence-${places.get(id)}`), player);
    const score = own(opened.findLast((row) => row.n <= n && row.suspicion)?.suspicion, player);
    if (!why || score === undefined) throw new Error("This player has no score at this moment.");
    const evidence = why.evidence.filter((item) => item.n <= n).slice(0, EVIDENCE_SHOWN);
    const rest = evidence.reduce((rest, { change }) => rest - change, score - why.start);
    return { ...why, n, score, evidence, rest, cues: score === why.score ? why.cues : [] };
  },

  /** What the reader must know before trusting one game's figures, or with no game, all of them. */
  notices(game) {
    const trained = games.filter(({ trained_on }) => trained_on).length;
    const lost = [
      rejected && `${count(rejected, "line")} rejected`,
      unread_files && `${count(unread_files, "file")} not read in full`,
    ];
    return [
      game?.trained_on &&
        "The model was trained on this game, so its scores here are better than it would manage on a new one.",
      !game &&
        trained > 0 &&
        `The model was trained on ${trained === games.length ? "every game here" : `${grouped(trained)} of these games`}, so its scores there are better than it would manage on new ones, and count in no total.`,
      (rejected || unread_files) &&
        `Some of the input is missing from this report: ${lost.filter(Boolean).join(", ")}.`,
    ]
      .filter(Boolean)
      .map((notice) => h("p.notice", notice));
  },
};

if (games.length === 1 && !location.hash) history.replaceState(null, "", gameLink(games[0].game));
new Shell(source).open();
