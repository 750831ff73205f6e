// Each player's suspicion over time, with days, votes and deaths marked. Lines are named at their ends.
// The lines are one layer and the cursor another, so that moving the slider does not draw the lines again.

import { h, patch, svg } from "./dom.js";
import { own, percent } from "./format.js";
import { FATES } from "./lines.js";
import { playerColour } from "./widgets.js";

// The slider's margins in game.css match LEFT and NAMES, so that its thumb sits under the cursor.
const [LEFT, NAMES, TOP, FLOOR, HEIGHT] = [40, 104, 20, 210, 232];
const LABEL_HEIGHT = 14;
const NAMED = 12;
const DRAWN = 40;

export class Chart {
  element = h("div.plot", {
    role: "img",
    "aria-label": "Suspicion over time. The list of players has the same figures.",
  });
  width = 0;
  #view;
  #layers = [h("div"), h("div.over")];
  #drawn = null;

  constructor(view) {
    this.#view = view;
    this.element.append(...this.#layers);
  }

  show(state) {
    const { timeline, player, seek } = this.#view;
    const plot = layout(this.#view, this.width);
    const size = { width: this.width, height: HEIGHT };
    const wanted = JSON.stringify([timeline.rows.length, player, this.width]);
    if (wanted !== this.#drawn) patch(this.#layers[0], svg("svg.chart", size, backdrop(plot), scores(plot)));
    this.#drawn = wanted;
    this.element.onclick = ({ clientX }) =>
      seek(timeline.rows[plot.momentAt(clientX - this.element.getBoundingClientRect().left)].n);
    patch(this.#layers[1], svg("svg.chart", size, cursor(plot, state), names(plot, state)));
  }
}

function layout(view, width) {
  const { timeline, player: chosen } = view;
  const last = timeline.rows.length - 1;
  const across = Math.max(1, width - NAMES - LEFT);
  const top = [0.2, 0.4, 0.6, 0.8].find((top) => timeline.highest < top) ?? 1;
  return {
    ...view,
    last,
    top,
    right: LEFT + across,
    x: (moment) => Math.round(10 * (LEFT + (across * moment) / Math.max(1, last))) / 10,
    y: (share) => Math.round(10 * (FLOOR - ((FLOOR - TOP) * share) / top)) / 10,
    momentAt: (x) => Math.max(0, Math.min(last, Math.round(((x - LEFT) / across) * last))),
    look: (player) => ({
      key: player,
      class: chosen === null ? "" : player === chosen ? "chosen" : "muted",
      style: { "--colour": playerColour(timeline.seats.get(player)) },
    }),
  };
}

function backdrop({ timeline, last, top, right, x, y }) {
  function phase({ moment, night, title }, index) {
    const [from, to] = [x(moment), x(timeline.phases[index + 1]?.moment ?? last)];
    if (night) return svg("rect.night", { x: from, y: TOP, width: to - from, height: FLOOR - TOP });
    return [
      svg("line.dawn", { x1: from, x2: from, y1: 6, y2: FLOOR }),
      to - from > 38 && svg("text.axis", { x: from + 4, y: 14 }, title),
    ];
  }
  const level = (share) => [
    svg("line.grid", { x1: LEFT, x2: right, y1: y(share), y2: y(share) }),
    svg("text.axis", { x: LEFT - 6, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
  ];
  const votes = new Set(moments(timeline, "vote").map((moment) => `M${Math.round(x(moment))} ${FLOOR + 6}v8`));
  return [
    svg("g", timeline.phases.map(phase)),
    svg(
      "g",
      [0, 1, 2, 3, 4].map((step) => level((top * step) / 4)),
    ),
    svg("path.votes", { d: [...votes].join("") }),
  ];
}

function scores({ timeline, player: chosen, last, right, x, y, look }) {
  const { rows } = timeline;
  // At most one point for every two pixels, and always the moment before a death.
  const stride = Math.ceil((2 * rows.length) / (right - LEFT));
  const samples = [...rows.keys()].filter(
    (moment) => moment % stride === 0 || moment === last || rows[moment + 1].type === "elimination",
  );
  const latest = (player) => (player === chosen ? 2 : (own(rows[last].suspicion, player) ?? -1));
  const players = [...timeline.seats.keys()].sort((a, b) => latest(a) - latest(b)).slice(-DRAWN);

  function path(player) {
    let [d, drawing] = ["", false];
    for (const moment of samples) {
      const share = own(rows[moment].suspicion, player);
      if (share !== undefined) d += `${drawing ? "L" : "M"}${x(moment)} ${y(share)}`;
      drawing = share !== undefined;
    }
    return d && svg("path.score", { ...look(player), d });
  }

  const captions = [];
  function death(moment) {
    const { player, cause } = rows[moment];
    const share = own(rows[moment - 1]?.suspicion, player);
    if (share === undefined) return null;
    const at = { x: x(moment - 1), y: y(share) };
    const crowded = captions.some((other) => Math.abs(other.x - at.x) < 56 && Math.abs(other.y - at.y) < LABEL_HEIGHT);
    if (!crowded) captions.push(at);
    return svg(
      "g.death",
      { ...look(player), key: moment, transform: `translate(${at.x} ${at.y})` },
      svg("title", `${timeline.name(player)}: ${FATES[cause]}, at ${percent(share)}`),
      svg("circle", { r: 7 }),
      svg("path", { d: "M-3-3L3 3M3-3L-3 3" }),
      !crowded && svg("text", { x: 6, y: at.y < TOP + 20 ? 19 : -11 }, short(timeline.name(player))),
    );
  }

  return [svg("g", players.map(path)), svg("g", moments(timeline, "elimination").map(death))];
}

function cursor({ last, right, x }, { moment }) {
  if (moment === last) return null;
  return [
    svg("rect.future", { x: x(moment), y: TOP - 2, width: right - x(moment) + 8, height: HEIGHT }),
    svg("line.cursor", { x1: x(moment), x2: x(moment), y1: TOP, y2: HEIGHT }),
  ];
}

function names({ timeline, player: chosen, select, x, y, look }, { suspicion, moment }) {
  const right = x(moment);
  const named = Object.entries(suspicion)
    .sort((a, b) => b[1] - a[1])
    .filter(([player], rank) => rank < NAMED || player === chosen);
  const heights = spread(
    named.map(([, share]) => y(share)),
    FLOOR + 8,
  );
  const label = ([player, share], index) =>
    svg(
      "g.label",
      { ...look(player), onclick: (event) => (event.stopPropagation(), select(player)) },
      svg("path", { d: `M${right + 2} ${y(share)}L${right + 12} ${heights[index]}h3` }),
      svg("text", { x: right + 18, y: heights[index] + 4 }, short(timeline.name(player))),
    );
  return svg("g", named.map(label));
}

const moments = ({ rows }, type) => [...rows.keys()].filter((moment) => rows[moment].type === type);
const short = (name) => (name.length > 12 ? `${[...name].slice(0, 11).join("")}…` : name);

/** Moves ascending heights apart until no two labels overlap, and none is below `limit`. */
function spread(heights, limit) {
  for (let i = 1; i < heights.length; i++) heights[i] = Math.max(heights[i], heights[i - 1] + LABEL_HEIGHT);
  for (let i = heights.length - 1; i >= 0; i--)
    heights[i] = Math.min(heights[i], (heights[i + 1] ?? limit) - LABEL_HEIGHT);
  return heights;
}
