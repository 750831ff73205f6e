// Model versions and their running accuracy, the learner's standing, and rejected events.

import { h, patch } from "./dom.js";
import { calendar, capital, figure, gameLink, percent } from "./format.js";
import { cardHead, empty, table } from "./widgets.js";

export function modelsPage(source, signal) {
  const [versions, learning, rejections] = [h("section.card"), h("section.card"), h("section.card")];
  source.watch(
    "models",
    (models) => (patch(versions, versionTable(models)), patch(learning, standingTable(models))),
    signal,
  );
  source.watch("rejections", (recent) => patch(rejections, rejectionTable(recent)), signal);
  return { element: h("div.page", h("h1", "Models and rejections"), versions, learning, rejections), title: "Models" };
}

function versionTable({ versions }) {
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

function standingTable({ standings }) {
  const row = ({ task, lessons, accuracy, serving_loss, challenger_loss, drifts }) => [
    capital(task),
    lessons,
    percent(accuracy),
    figure(serving_loss, 3),
    figure(challenger_loss, 3),
    drifts,
  ];
  return [
    cardHead("Learning", h("small", "The last 100 lessons, each judged before it was learned")),
    standings.length
      ? table(["Task", "Lessons", "Accuracy", "Serving loss", "Challenger loss", "Drifts"], standings.map(row))
      : empty(
          "Nothing learned yet",
          h("p", "Lessons come from corrected acts, and from games that end with teams or ratings."),
        ),
  ];
}

function rejectionTable({ rejections }) {
  const row = ({ at, game, reason }) => [
    calendar(at),
    game == null ? "–" : h("a", { href: gameLink(game) }, game),
    reason,
  ];
  return [
    cardHead("Rejected events", h("small", "Their content may be private, so it is not kept here")),
    rejections.length ? table(["When", "Game", "Reason"], rejections.map(row)) : empty("No event has been rejected"),
  ];
}
