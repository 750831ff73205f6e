// One game's predictions, and the state of its table at any moment.

import { own } from "./format.js";

export class Timeline {
  /** The public predictions other than labels, in order. A moment is an index into them. */
  rows = [];
  /** The highest `n` taken. */
  n = -1;
  kind = "werewolf";
  seats = new Map();
  /** A message's `n` to the act that a moderator gave it. */
  corrections = new Map();
  /** Each phase's first moment and name. */
  phases = [];
  /** The highest suspicion so far. */
  highest = 0;
  start = null;
  end = null;
  #days = 0;
  #aliases = new Map();

  add(row) {
    if (row.n <= this.n) return;
    this.n = row.n;
    if (row.type === "label") this.corrections.set(row.of, row.act);
    if (row.type === "label" || row.type === "private") return;
    if (row.type === "game_start" && !this.start) [this.start, this.kind] = [row, row.kind];
    if (row.type === "game_end") this.end ??= row;
    if (row.type === "alias") this.#aliases.set(row.player, row.name);
    if (row.type === "phase") {
      row.title = row.phase === "day" ? `Day ${++this.#days}` : `Night ${this.#days}`;
      this.phases.push({ moment: this.rows.length, night: row.phase === "night", title: row.title });
    }
    for (const player of row.type === "game_start" ? (row.players ?? []) : [row.player]) {
      if (player != null && !this.seats.has(player)) this.seats.set(player, this.seats.size);
    }
    if (row.suspicion) this.highest = Math.max(this.highest, ...Object.values(row.suspicion));
    this.rows.push(row);
  }

  name(player) {
    return player == null ? "Anonymous" : this.#aliases.get(player) || own(this.start?.names, player) || player;
  }

  /** The last moment whose `n` is at most `n`. */
  momentOf(n) {
    return Math.max(
      0,
      this.rows.findLastIndex((row) => row.n <= n),
    );
  }

  stateAt(moment) {
    const state = {
      moment,
      row: this.rows[moment],
      phase: this.phases.findLast((phase) => phase.moment <= moment),
      suspicion: {},
      /** The scores just before the latest death. */
      beforeDeath: {},
      votedOut: null,
      ended: false,
      out: new Map(),
      revealed: new Map(),
      claims: new Map(),
      standing: new Map(),
      /** Player to player to `{ accusations, votes }`. */
      ties: new Map(),
      personalities: new Map(),
      /** Player to their acts' counts. */
      acts: new Map(),
      actions: [],
    };
    for (let index = 0; index <= moment; index++) this.#apply(state, this.rows[index]);
    return state;
  }

  #apply(state, row) {
    const { player } = row;
    if (row.personality)
      for (const [who, traits] of Object.entries(row.personality)) state.personalities.set(who, traits);
    if (row.type === "message") {
      const acts = entry(state.acts, player, () => new Map());
      const act = this.corrections.get(row.n) ?? row.act;
      acts.set(act, (acts.get(act) ?? 0) + 1);
    }
    if (state.ended) return;
    if (row.claimed_role) state.claims.set(player, row.claimed_role);
    for (const target of row.accused ?? []) tie(state, player, target).accusations++;
    if (row.team) state.revealed.set(player, row.team);
    switch (row.type) {
      case "vote":
        if (own(state.suspicion, row.target) !== undefined && own(row.suspicion, player) !== undefined) {
          state.standing.set(player, row.target);
          tie(state, player, row.target).votes++;
        } else {
          state.standing.delete(player);
        }
        state.votedOut = row.voted_out;
        break;
      case "phase":
        state.standing.clear();
        state.votedOut = null;
        break;
      case "elimination":
        if (own(state.suspicion, player) !== undefined) state.beforeDeath = state.suspicion;
        if (!state.out.has(player)) state.out.set(player, { cause: row.cause, score: own(state.suspicion, player) });
        for (const [voter, target] of state.standing)
          if ([voter, target].includes(player)) state.standing.delete(voter);
        state.votedOut = null;
        break;
      case "join":
        state.out.delete(player);
        break;
      case "action":
        state.actions.push(row);
        break;
      case "game_end":
        state.ended = true;
    }
    state.suspicion = row.suspicion ?? state.suspicion;
  }
}

function entry(map, key, create) {
  if (!map.has(key)) map.set(key, create());
  return map.get(key);
}

const tie = (state, from, to) =>
  entry(
    entry(state.ties, from, () => new Map()),
    to,
    () => ({ accusations: 0, votes: 0 }),
  );
