// Starts a report: the dashboard's views over data that is in the page itself.

import { gameLink, own } from "./format.js";
import { start } from "./shell.js";

const read = (id) => JSON.parse(document.getElementById(id).textContent);
const { title, games, verdict } = read("contents");
const places = new Map(games.map((game, index) => [game.game, index]));
const SHOW = {
  all: () => true,
  attention: (game) => game.alerts.length > 0,
  live: (game) => !game.ended,
  ended: (game) => game.ended,
};

const source = {
  live: false,
  title,
  watchGames({ q, show, limit }, draw) {
    const words = (game) => [game.game, ...game.players, ...Object.values(game.names)].join("\n").toLowerCase();
    const found = games.filter((game) => words(game).includes(q.toLowerCase()));
    const counts = Object.fromEntries(Object.entries(SHOW).map(([name, test]) => [name, found.filter(test).length]));
    draw({ games: found.filter(SHOW[show]).slice(0, limit), counts, verdict });
  },
  watchGame: (id, draw) => draw(games[places.get(id)]),
  // Each game is parsed only when it is opened.
  follow: (id, take) => places.has(id) && take(read(`game-${places.get(id)}`)),
  async explain(id, player) {
    const found = own(read(`evidence-${places.get(id)}`), player);
    if (!found) throw new Error("The report holds no evidence for this player.");
    return found;
  },
};

if (games.length === 1 && !location.hash) location.replace(gameLink(games[0].game));
start(source);
