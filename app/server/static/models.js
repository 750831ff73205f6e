// What the model has learned from this community, how it does here, and its versions.

import { h, patch } from "./dom.js";
import { calendar, capital, count, figure, gameLink, grouped, percent } from "./format.js";
import { verdictTiles } from "./verdict.js";
import { cardHead, empty, table } from "./widgets.js";

// With fewer votes than this, one lucky game decides the comparison.
const FEW_VOTES = 30;

export function modelsPage(source, signal) {
  const cards = [learningCard, recordCard, notCountedCard, versionsCard, standingsCard];
  const sections = cards.map(() => h("section.card"));
  source.watch("models", (models) => cards.forEach((card, place) => patch(sections[place], card(models))), signal);
  return { element: h("div.page", h("h1", "Models"), sections), title: "Models" };
}

const deceptionOf = ({ standings }) => standings.find(({ task }) => task === "deception");
const say = (...words) => h("p.note", words);

function learningCard(models) {
  const standing = deceptionOf(models);
  const serving = models.versions.find((version) => version.serving);
  return [cardHead("Learning to find wolves"), serving && say(learned(serving, standing)), progress(standing)];
}

function learned({ stranger }, standing) {
  if (stranger) return h("b", "The scores are still a stranger’s guess: the model has not learned from your games.");
  const games = standing?.learned_from ? `${grouped(standing.learned_from)} of your games` : "your games";
  return h("b", `The model has learned from ${games}.`);
}

function progress(standing) {
  if (!standing?.lessons && !standing?.not_counted.length) {
    return say(
      "No finished game has reached the learner yet. It learns from each ",
      h("code", "game_end"),
      " that has ",
      h("code", "teams"),
      ". It is off under ",
      h("code", "--no-learn"),
      ", and on Kafka it needs ",
      h("code", "tellstream learner"),
      ".",
    );
  }
  const { lessons, next_refit, held_back } = standing;
  return say(
    `The learner has counted ${count(lessons, "finished game")}.`,
    held_back && ` Its latest fit is not in use, because ${held_back}.`,
    next_refit && ` It fits a new model after ${count(next_refit, "more game")}, and uses it if it does better.`,
  );
}

function recordCard({ verdict, judged_games }) {
  const head = (...more) => cardHead("How it does here", more);
  if (!verdict) return [head(), empty("Nothing to judge yet", h("p", "This needs a game with teams and a vote."))];
  return [
    head(h("small", `Just before each vote-out, in the latest ${count(judged_games, "finished game")}`)),
    say(comparison(verdict)),
    h("div.note", h("div.tiles", verdictTiles(verdict))),
  ];
}

function comparison({ rounds, model_hits, village_hits, chance }) {
  if (rounds < FEW_VOTES) return `With only ${count(rounds, "vote")}, these figures are mostly luck.`;
  // A gap of under two standard errors may be luck.
  const margin = 2 * Math.sqrt((chance * (1 - chance)) / rounds);
  const beside = (rate) => {
    const gap = model_hits / rounds - rate;
    return Math.abs(gap) <= margin ? "about as often as" : `${gap > 0 ? "more" : "less"} often than`;
  };
  return `Its top suspect is a wolf ${beside(village_hits / rounds)} the village’s, and ${beside(chance)} a guess.`;
}

function notCountedCard(models) {
  const row = ({ reason, count: times, games }) => [
    capital(reason),
    grouped(times),
    games.map((game, place) => [place > 0 && ", ", h("a", { href: gameLink(game) }, game)]),
  ];
  const tallies = deceptionOf(models)?.not_counted ?? [];
  return [
    cardHead("Games not counted", h("small", "A game that never gets a game_end is not counted either")),
    tallies.length ? table(["Why", "Games", "The latest"], tallies.map(row)) : empty("None so far"),
  ];
}

function versionsCard({ versions }) {
  const row = ({ version, serving, added_at, reason, games, verdict }) => [
    [h("code", version), " ", serving && h("span.chip.good", "● Serving")],
    calendar(added_at),
    reason,
    games,
    verdict?.rounds ?? 0,
    percent(verdict && verdict.model_hits / verdict.rounds),
    percent(verdict && verdict.village_hits / verdict.rounds),
    percent(verdict?.chance),
    figure(verdict?.auc),
  ];
  return [
    cardHead("Versions", h("small", "How often the top suspect was a wolf, in each version’s latest finished games")),
    versions.length
      ? table(
          ["Version", "Added", "Why", "Games", "Votes judged", "Model", "Village", "Guessing", "AUC"],
          versions.map(row),
        )
      : empty("No versions yet"),
    h(
      "p.note",
      "To go back to a version, run ",
      h("code", "tellstream models rollback VERSION"),
      ". Running games keep their model.",
    ),
  ];
}

function standingsCard({ standings }) {
  const row = ({ task, lessons, learned_from, accuracy, serving_loss, challenger_loss, drifts }) => [
    capital(task),
    grouped(lessons),
    grouped(learned_from),
    percent(accuracy),
    figure(serving_loss, 3),
    figure(challenger_loss, 3),
    drifts,
  ];
  const headings = ["Model", "Lessons", "Learned from", "Accuracy", "Serving loss", "Challenger loss", "Drifts"];
  return [
    cardHead("All the models", h("small", "The last 100 lessons, each judged by weights that had not seen it")),
    standings.length
      ? table(headings, standings.map(row))
      : empty("Nothing learned yet", h("p", "Lessons come from corrections, and from games’ teams and ratings.")),
  ];
}
