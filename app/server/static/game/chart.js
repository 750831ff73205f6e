// Each player's suspicion over time, with days, votes and deaths marked. Lines are named at their ends.
// Its width is the whole game, under which the slider moves, and nothing shows past the moment on show.
// The lines are a layer of their own, which the slider only cuts shorter.

import { h, patch, svg } from "../dom.js";
import { own, percent } from "../format.js";
import { FATES } from "./lines.js";
import { playerColour, PLAIN_SEATS } from "../widgets.js";

// The slider's margins in game.css match LEFT and NAMES, so that its thumb sits under the cursor.
const [LEFT, NAMES, TOP, BELOW] = [40, 104, 20, 22];
const LABEL_HEIGHT = 14;
const DRAWN = 40;

export class Chart {
  element = h("div.plot", {
    role: "img",
    "aria-label": "Suspicion over time. The list of players has the same figures.",
  });
  #view;
  #size = null;
  #layers = [h("div.layer"), h("div.layer.lines"), h("div.layer")];
  #drawn = null;

  constructor(view, onResize, signal) {
    this.#view = view;
    this.element.append(...this.#layers);
    const resized = new ResizeObserver(([{ contentRect }]) => {
      this.#size = { width: contentRect.width, height: contentRect.height };
      onResize();
    });
    resized.observe(this.element);
    signal.addEventListener("abort", () => resized.disconnect());
  }

  show(state) {
    if (!this.#size?.width) return;
    const { timeline, seek } = this.#view;
    const plot = layout(this.#view, state, this.#size);
    this.element.onclick = ({ clientX }) =>
      seek(timeline.rows[plot.momentAt(clientX - this.element.getBoundingClientRect().left)].n);
    const [under, lines, over] = this.#layers;
    const players = drawnAt(plot, state);
    const wanted = JSON.stringify([timeline.rows.length, this.#view.player, this.#size, players]);
    if (wanted !== this.#drawn) patch(lines, svg("svg.chart", this.#size, scores(plot, players)));
    this.#drawn = wanted;
    lines.style.width = `${plot.x(state.moment) + 1}px`;
    patch(under, svg("svg.chart", this.#size, backdrop(plot)));
    patch(over, svg("svg.chart", this.#size, deaths(plot), names(plot, state), cursor(plot)));
  }
}

function layout(view, { moment: now }, { width, height }) {
  const floor = height - BELOW;
  const { timeline, player: chosen } = view;
  const last = timeline.rows.length - 1;
  const across = Math.max(1, width - NAMES - LEFT);
  const top = [0.2, 0.4, 0.6, 0.8].find((top) => timeline.highest < top) ?? 1;
  return {
    ...view,
    now,
    last,
    top,
    floor,
    right: LEFT + across,
    x: (moment) => Math.round(10 * (LEFT + (across * moment) / Math.max(1, last))) / 10,
    y: (share) => Math.round(10 * (floor - ((floor - TOP) * share) / top)) / 10,
    momentAt: (x) => Math.max(0, Math.min(last, Math.round(((x - LEFT) / across) * last))),
    look: (player) => ({
      key: player,
      class: chosen === null ? "" : player === chosen ? "chosen" : "muted",
      style: {
        "--colour": playerColour(timeline.seats.get(player)),
        "--dashes": timeline.seats.get(player) < PLAIN_SEATS ? "none" : "5 4",
      },
    }),
  };
}

function backdrop({ timeline, now, top, floor, right, x, y }) {
  const phases = timeline.phases.filter(({ moment }) => moment <= now);
  function phase({ moment, night, title }, index) {
    const [from, to] = [x(moment), x(phases[index + 1]?.moment ?? now)];
    if (night) return svg("rect.night", { x: from, y: TOP, width: to - from, height: floor - TOP });
    return [
      svg("line.dawn", { x1: from, x2: from, y1: 6, y2: floor }),
      to - from > 38 && svg("text.axis", { x: from + 4, y: 14 }, title),
    ];
  }
  const level = (share) => [
    svg("line.grid", { x1: LEFT, x2: right, y1: y(share), y2: y(share) }),
    svg("text.axis", { x: LEFT - 6, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
  ];
  const votes = new Set(moments(timeline, now, "vote").map((moment) => `M${Math.round(x(moment))} ${floor + 6}v8`));
  return [
    svg("g", phases.map(phase)),
    svg(
      "g",
      [0, 1, 2, 3, 4].map((step) => level((top * step) / 4)),
    ),
    svg("path.votes", { d: [...votes].join("") }),
  ];
}

/** The most suspected of those who have a seat by now, in the order of their seats, with the chosen one on top. */
function drawnAt({ player: chosen }, { players, suspicion }) {
  const seated = [...players.keys()].filter((player) => players.get(player).seated && player !== chosen);
  const score = (player) => own(suspicion, player) ?? -1;
  const highest = new Set(seated.toSorted((a, b) => score(b) - score(a)).slice(0, DRAWN - 1));
  return [...seated.filter((player) => highest.has(player)), ...(players.has(chosen) ? [chosen] : [])];
}

function scores({ timeline: { rows, scores }, last, right, x, y, look }, players) {
  // At most one point for every two pixels, and always the moment before a death.
  const stride = Math.ceil((2 * rows.length) / (right - LEFT));
  const samples = [...rows.keys()].filter(
    (moment) => moment % stride === 0 || moment === last || rows[moment + 1].type === "elimination",
  );

  function path(player) {
    let [d, drawing] = ["", false];
    for (const moment of samples) {
      const share = own(scores[moment], player);
      if (share !== undefined) d += `${drawing ? "L" : "M"}${x(moment)} ${y(share)}`;
      drawing = share !== undefined;
    }
    return d && svg("path.score", { ...look(player), d });
  }

  return players.map(path);
}

function deaths({ timeline, now, x, y, look }) {
  const { rows, scores } = timeline;
  const captions = [];
  function death(moment) {
    const { player, cause, n } = rows[moment];
    const name = timeline.name(player, n);
    const share = own(scores[moment - 1], player);
    if (share === undefined) return null;
    const at = { x: x(moment - 1), y: y(share) };
    const crowded = captions.some((other) => Math.abs(other.x - at.x) < 56 && Math.abs(other.y - at.y) < LABEL_HEIGHT);
    if (!crowded) captions.push(at);
    return svg(
      "g.death",
      { ...look(player), key: moment, transform: `translate(${at.x} ${at.y})` },
      svg("title", `${name}: ${FATES[cause]}, at ${percent(share)}`),
      svg("circle", { r: 7 }),
      svg("path", { d: "M-3-3L3 3M3-3L-3 3" }),
      !crowded && svg("text", { x: 6, y: at.y < TOP + 20 ? 19 : -11 }, short(name)),
    );
  }

  return svg("g", moments(timeline, now, "elimination").map(death));
}

const cursor = ({ now, last, floor, x }) =>
  now < last && svg("line.cursor", { x1: x(now), x2: x(now), y1: TOP, y2: floor + BELOW });

function names({ player: chosen, select, floor, x, y, look }, { suspicion, moment, name }) {
  const right = x(moment);
  const named = Object.entries(suspicion)
    .sort((a, b) => b[1] - a[1])
    .filter(([player], rank) => rank < floor / LABEL_HEIGHT - 2 || player === chosen);
  const heights = spread(
    named.map(([, share]) => y(share)),
    floor + 8,
  );
  const label = ([player, share], index) =>
    svg(
      "g.label",
      { ...look(player), onclick: (event) => (event.stopPropagation(), select(player)) },
      svg("path", { d: `M${right + 2} ${y(share)}L${right + 12} ${heights[index]}h3` }),
      svg("text", { x: right + 18, y: heights[index] + 4 }, short(name(player))),
    );
  return svg("g", named.map(label));
}

const moments = ({ turns }, now, type) => turns[type].filter((moment) => moment <= now);
const short = (name) => (name.length > 10 ? `${[...name].slice(0, 9).join("")}…` : name);

/** Moves ascending heights apart until no two labels overlap, and none is below `limit`. */
function spread(heights, limit) {
  for (let i = 1; i < heights.length; i++) heights[i] = Math.max(heights[i], heights[i - 1] + LABEL_HEIGHT);
  for (let i = heights.length - 1; i >= 0; i--)
    heights[i] = Math.min(heights[i], (heights[i + 1] ?? limit) - LABEL_HEIGHT);
  return heights;
}
