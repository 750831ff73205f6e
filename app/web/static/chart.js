// Each player's suspicion over time, with days, votes and deaths marked. Lines are named at their ends.

import { svg } from "./dom.js";
import { own, percent } from "./format.js";
import { FATES } from "./lines.js";
import { playerColour } from "./widgets.js";

// The slider's margins in game.css match `left` and `right`, so that its thumb sits under the cursor.
const MARGIN = { left: 40, right: 104, top: 20, bottom: 22 };
const HEIGHT = 232;
const LABEL_HEIGHT = 14;
const NAMED = 12;
const DRAWN = 40;

export function chart({ timeline, player: selected, select, seek }, state, width) {
  const { rows } = timeline;
  const [right, floor] = [width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const span = Math.max(1, rows.length - 1);
  const x = (moment) => +(MARGIN.left + ((right - MARGIN.left) * moment) / span).toFixed(1);
  const score = (player) => own(state.suspicion, player) ?? -1;

  // At most one point for every two pixels, and always the moments around a death.
  const stride = Math.ceil((2 * rows.length) / Math.max(1, right - MARGIN.left));
  const deaths = moments(rows, "elimination");
  const samples = rows
    .map((_, moment) => moment)
    .filter(
      (moment) =>
        moment % stride === 0 || moment === state.moment || moment === span || rows[moment + 1]?.type === "elimination",
    );
  const ticks = scale(timeline.highest);
  const y = (share) => +(floor - ((floor - MARGIN.top) * share) / ticks.at(-1)).toFixed(1);
  const players = [...timeline.seats.keys()]
    .filter((player) => score(player) >= 0 || state.out.has(player))
    .sort((a, b) => (b === selected) - (a === selected) || score(b) - score(a))
    .slice(0, DRAWN);
  const look = (player) => ({
    key: player,
    class: selected == null ? "" : player === selected ? "chosen" : "muted",
    style: { "--colour": playerColour(timeline.seats.get(player)) },
  });

  function path(player) {
    let [d, drawing] = ["", false];
    for (const moment of samples) {
      const share = own(rows[moment].suspicion, player);
      if (share !== undefined) d += `${drawing ? "L" : "M"}${x(moment)} ${y(share)}`;
      drawing = share !== undefined;
    }
    return svg("path.score", { ...look(player), d });
  }

  const captions = [];
  function death(moment) {
    const { player, cause } = rows[moment];
    const share = own(rows[moment - 1]?.suspicion, player);
    if (share === undefined) return null;
    const title = svg("title", `${timeline.name(player)}: ${FATES[cause]}, at ${percent(share)}`);
    const at = { x: x(moment - 1), y: y(share) };
    const crowded = captions.some((other) => Math.abs(other.x - at.x) < 56 && Math.abs(other.y - at.y) < LABEL_HEIGHT);
    if (!crowded) captions.push(at);
    return svg(
      "g.death",
      { ...look(player), key: moment, transform: `translate(${at.x} ${at.y})` },
      title,
      svg("circle", { r: 7 }),
      svg("path", { d: "M-3-3L3 3M3-3L-3 3" }),
      !crowded && svg("text", { x: 6, y: at.y < MARGIN.top + 20 ? 19 : -11 }, short(timeline.name(player))),
    );
  }

  function phase({ moment, night, title }, index) {
    const [from, to] = [x(moment), x(timeline.phases[index + 1]?.moment ?? span)];
    return [
      night && svg("rect.night", { x: from, y: MARGIN.top, width: to - from, height: floor - MARGIN.top }),
      !night && svg("line.dawn", { x1: from, x2: from, y1: 6, y2: floor }),
      !night && to - from > 38 && svg("text.axis", { x: from + 4, y: 14 }, title),
    ];
  }

  const named = players
    .filter((player) => score(player) >= 0)
    .slice(0, NAMED)
    .sort((a, b) => score(b) - score(a));
  const heights = spread(
    named.map((player) => y(score(player))),
    floor + 8,
  );
  const label = (player, index) =>
    svg(
      "g.label",
      { ...look(player), onclick: (event) => (event.stopPropagation(), select(player)) },
      svg("path", { d: `M${right + 2} ${y(score(player))}L${right + 12} ${heights[index]}h3` }),
      svg("text", { x: right + 18, y: heights[index] + 4 }, short(timeline.name(player))),
    );
  const votes = new Set(moments(rows, "vote").map((moment) => `M${Math.round(x(moment))} ${floor + 6}v8`));

  function onclick(event) {
    const across =
      (event.clientX - event.currentTarget.getBoundingClientRect().left - MARGIN.left) / (right - MARGIN.left);
    seek(rows[Math.max(0, Math.min(rows.length - 1, Math.round(across * span)))].n);
  }

  return svg(
    "svg.chart",
    {
      width,
      height: HEIGHT,
      role: "img",
      "aria-label": "Suspicion over time. The list of players gives the same figures.",
      onclick,
    },
    svg("g", timeline.phases.map(phase)),
    ticks.map((share) => [
      svg("line.grid", { x1: MARGIN.left, x2: right, y1: y(share), y2: y(share) }),
      svg("text.axis", { x: MARGIN.left - 6, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
    ]),
    svg("path.votes", { d: [...votes].join("") }),
    svg("g", players.toReversed().map(path)),
    svg("g", deaths.map(death)),
    state.moment < rows.length - 1 && [
      svg("rect.future", { x: x(state.moment), y: MARGIN.top - 2, width: right - x(state.moment) + 2, height: HEIGHT }),
      svg("line.cursor", { x1: x(state.moment), x2: x(state.moment), y1: MARGIN.top, y2: HEIGHT }),
    ],
    svg("g", { key: "labels" }, named.map(label)),
  );
}

/** Five even ticks from 0 that reach `highest`. */
function scale(highest) {
  const top = [0.2, 0.4, 0.6, 0.8].find((top) => highest < top) ?? 1;
  return [0, 1, 2, 3, 4].map((step) => (top * step) / 4);
}

function moments(rows, type) {
  const found = [];
  rows.forEach((row, moment) => row.type === type && found.push(moment));
  return found;
}

const short = (name) => (name.length > 12 ? `${[...name].slice(0, 11).join("")}…` : name);

/** Moves ascending heights apart until no two labels overlap, and none is below `limit`. */
function spread(heights, limit) {
  for (let i = 1; i < heights.length; i++) heights[i] = Math.max(heights[i], heights[i - 1] + LABEL_HEIGHT);
  for (let i = heights.length - 1; i >= 0; i--)
    heights[i] = Math.min(heights[i], (heights[i + 1] ?? limit) - LABEL_HEIGHT);
  return heights;
}
