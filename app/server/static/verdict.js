// How the model and the village did, where the truth is known.

import { count, figure, percent } from "./format.js";
import { tile } from "./widgets.js";

const hits = (number) => +number.toFixed(1);

export function verdictTiles({ rounds, model_hits, village_hits, chance, auc }) {
  const of = `of ${count(rounds, "vote")}`;
  return [
    tile("Model", percent(model_hits / rounds), `named a wolf in ${hits(model_hits)} ${of}`),
    tile("Village", percent(village_hits / rounds), `voted out a wolf in ${village_hits} ${of}`),
    tile("Guessing", percent(chance), "would find a wolf this often"),
    tile("AUC", figure(auc), "0.50 is chance, 1.00 is perfect"),
  ];
}

export function verdictLine({ rounds, model_hits, village_hits }) {
  return `Model ${hits(model_hits)} of ${rounds} · village ${village_hits} of ${rounds}`;
}
