// One game's predictions, and its table at any moment. The rules are the server's: a row's `view` says what it changed.

const STRANGER = {};

export class Timeline {
  /** The predictions that the chat shows, in order. A moment is an index into them. */
  rows = [];
  /** The suspicion at each moment. */
  scores = [];
  /** The highest `n` taken. */
  n = -1;
  start = null;
  /** Each player who ever had a seat, to its number. */
  seats = new Map();
  /** Each phase's first moment and name. */
  phases = [];
  /** The moments of the votes, and of the deaths. */
  turns = { vote: [], elimination: [] };
  /** The highest suspicion so far. */
  highest = 0;
  /** A message's `n` to the `act` and `flags` that moderators gave it. */
  labels = new Map();
  /** A message's `seq` to its row, and to the rows that edit or delete it. */
  messages = new Map();
  revisions = new Map();
  /** A player to each state that they have had, with its first `n`. */
  #states = new Map();

  get kind() {
    return this.start?.kind ?? "werewolf";
  }

  add(row) {
    if (row.n <= this.n) return;
    this.n = row.n;
    if (row.type === "label") return this.#label(row);
    // A private line has words only if it was flagged in a moderated channel.
    if (row.type === "private" && row.text == null) return;
    if (row.type === "game_start") this.start ??= row;
    if (row.type === "message" && row.seq != null) this.messages.set(row.seq, row);
    if (row.of_seq != null) entry(this.revisions, row.of_seq, () => []).push(row);
    if (row.view?.phase)
      this.phases.push({ moment: this.rows.length, night: row.phase === "night", title: row.view.phase });
    for (const [player, state] of Object.entries(row.view?.players ?? {})) {
      entry(this.#states, player, () => []).push({ n: row.n, state });
      if (state.seated) entry(this.seats, player, () => this.seats.size);
    }
    if (row.suspicion) this.highest = Math.max(this.highest, ...Object.values(row.suspicion));
    this.turns[row.type]?.push(this.rows.length);
    this.scores.push(row.suspicion ?? this.scores.at(-1) ?? {});
    this.rows.push(row);
  }

  #label({ of, act, flags }) {
    const known = this.labels.get(of);
    this.labels.set(of, { act: act ?? known?.act, flags: flags ?? known?.flags });
  }

  /** A player as they stood just after prediction `n`. */
  player(player, n) {
    const states = this.#states.get(player) ?? [];
    return states[lastUpTo(states, n)]?.state ?? STRANGER;
  }

  name(player, n) {
    return player == null ? "Anonymous" : (this.player(player, n).name ?? player);
  }

  /** The last moment whose `n` is at most `n`. */
  momentOf(n) {
    return Math.max(0, lastUpTo(this.rows, n));
  }

  stateAt(moment) {
    const row = this.rows[moment];
    const state = {
      moment,
      row,
      phase: this.phases.findLast((phase) => phase.moment <= moment),
      suspicion: this.scores[moment],
      /** Those who are seated or have spoken, to how they stand. */
      players: new Map(),
      name: (player) => this.name(player, row.n),
      end: null,
      votedOut: null,
      /** Player to player to `{ accusations, votes }`. */
      ties: new Map(),
      personalities: new Map(),
      /** Player to their acts' counts. */
      acts: new Map(),
      actions: [],
      /** The claims board's entries. */
      claims: new Map(),
    };
    for (let index = 0; index <= moment; index++) this.#tally(state, this.rows[index]);
    for (const player of new Set([...this.seats.keys(), ...state.acts.keys()])) {
      const known = this.player(player, row.n);
      if (known.seated || (player != null && state.acts.has(player))) state.players.set(player, known);
    }
    return state;
  }

  #tally(state, row) {
    const { player, view } = row;
    if (row.substitute) state.acts.delete(player);
    if (row.type === "message") {
      const acts = entry(state.acts, player, () => new Map());
      const act = this.labels.get(row.n)?.act ?? row.act;
      acts.set(act, (acts.get(act) ?? 0) + 1);
    }
    if (row.personality) for (const pair of Object.entries(row.personality)) state.personalities.set(...pair);
    if (view?.claims) for (const pair of Object.entries(view.claims)) state.claims.set(...pair);
    if (state.end) return;
    for (const target of row.accused ?? []) tie(state, player, target).accusations++;
    if (row.type === "vote" && view && this.player(player, row.n).vote) tie(state, player, row.target).votes++;
    if (["vote", "phase", "elimination"].includes(row.type)) state.votedOut = row.voted_out;
    if (row.type === "action") state.actions.push(row);
    if (row.type === "game_end") state.end = row;
  }
}

/** The index of the last item whose `n` is at most `n`, or -1. The items are in order. */
export function lastUpTo(items, n) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].n <= n) low = middle + 1;
    else high = middle;
  }
  return low - 1;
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
