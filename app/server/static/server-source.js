// The views' data, from a running server. It retries for as long as a view is open.

import { token } from "./session.js";

const POLL_MS = 1000;
// A reply, or a stream's heartbeat, comes sooner than this.
const SILENCE_MS = 15_000;
// A change waits for Kafka's acknowledgement, and an erasure rewrites games.
const CHANGE_MS = 60_000;

/** It dispatches "refused" when the server turns the token down, and tells `connection` what it cannot read. */
export class ServerSource extends EventTarget {
  live = true;
  /** Whom the token belongs to. */
  me = null;
  #connection;
  #wake = new Set();

  constructor(connection) {
    super();
    this.#connection = connection;
    document.addEventListener("visibilitychange", () => this.refresh());
  }

  watchGames(query, show, signal) {
    this.watch(withQuery("games", query), show, signal);
  }

  watchGame(id, show, signal) {
    this.#watchItem(gamePath(id), show, signal);
  }

  watchAccount(id, community, show, signal) {
    this.#watchItem(accountPath(id, community), show, signal);
  }

  watchAlerts(query, show, signal) {
    this.watch(withQuery("alerts", query), show, signal);
  }

  /** Calls `show` again and again with what is at `path`, and the time of asking. */
  watch(path, show, signal, onError) {
    this.#keepReading(signal, async (current) => {
      const askedAt = performance.now();
      const found = await this.get(path, signal).catch(onError);
      current();
      if (!signal.aborted) show(found, askedAt);
    });
  }

  /** Like `watch`, for something that may not exist, which is shown as null. */
  #watchItem(path, show, signal) {
    this.watch(path, show, signal, missing);
  }

  /** Calls `take` with a game's predictions in order, resuming after the last one whenever the connection drops. */
  follow(id, take, signal) {
    let after = -1;
    const read = async (current) => {
      for await (const rows of this.#stream(withQuery("stream", { game: id, after, view: 1 }), signal)) {
        current();
        after = rows.at(-1)?.n ?? after;
        if (rows.length && !signal.aborted) take(rows);
      }
    };
    this.#keepReading(signal, (current) => read(current).catch((error) => missing(error) ?? current()));
  }

  explain(id, player, n) {
    return this.get(gamePath(id, "/explanation", { player, n }));
  }

  /** Whether a game's model has learned nothing from this community. */
  async isStranger({ model }) {
    return (await this.get("models")).versions.some(({ version, stranger }) => stranger && version === model);
  }

  label(game, of, act) {
    return this.#change("events", "POST", { game, type: "label", of, act });
  }

  async decide(alerts, decision) {
    return (await (await this.#change("decisions", "POST", { alerts, ...decision })).json()).alerts;
  }

  async export(id) {
    return (await this.#fetch(gamePath(id, "/export"))).blob();
  }

  remove(id) {
    return this.#change(gamePath(id), "DELETE");
  }

  erase(account, community) {
    return this.#change(accountPath(account, community), "DELETE");
  }

  async get(path, signal) {
    const patience = AbortSignal.timeout(SILENCE_MS);
    const response = await this.#fetch(path, { signal: signal ? AbortSignal.any([signal, patience]) : patience });
    return response.json().catch(unreachable);
  }

  /** Reads everything again now. */
  refresh() {
    for (const wake of this.#wake) wake();
  }

  /** Repeats `read` while the tab is in sight. It calls its argument whenever its data is current. */
  async #keepReading(signal, read) {
    const reader = {};
    let currentAt = null;
    const recovered = () => this.#connection.recovered(reader);
    signal.addEventListener("abort", recovered);
    while (!signal.aborted) {
      try {
        await read(() => ((currentAt = Date.now()), recovered()));
      } catch (error) {
        if (signal.aborted || error.status === 401) recovered();
        else if (error.name !== "AbortError") this.#connection.failed(reader, error.message, currentAt);
      }
      do await this.#pause();
      while (document.hidden && !signal.aborted);
    }
  }

  // EventSource cannot send a token, so the events are read from a fetch.
  async *#stream(path, signal) {
    const dropped = new AbortController();
    const drop = () => dropped.abort();
    // A browser has six connections to a server, so a tab in the background gives its own up.
    if (document.hidden) return;
    document.addEventListener("visibilitychange", drop, { signal: dropped.signal });
    const silent = () => dropped.abort(failure("The game’s stream has gone silent."));
    let watchdog = setTimeout(silent, SILENCE_MS);
    try {
      const response = await this.#fetch(path, { signal: AbortSignal.any([signal, dropped.signal]) });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      let unfinished = "";
      for (let chunk; !(chunk = await reader.read().catch(unreachable)).done;) {
        clearTimeout(watchdog);
        watchdog = setTimeout(silent, SILENCE_MS);
        const lines = (unfinished + chunk.value).split("\n");
        unfinished = lines.pop();
        yield lines.filter((line) => line.startsWith("data: ")).map((line) => JSON.parse(line.slice("data: ".length)));
      }
    } finally {
      clearTimeout(watchdog);
      drop();
    }
  }

  async #change(path, method, body) {
    const response = await this.#fetch(path, {
      method,
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(CHANGE_MS),
    });
    this.refresh();
    return response;
  }

  async #fetch(path, options) {
    const sent = token();
    const headers = sent ? { Authorization: `Bearer ${sent}` } : {};
    const response = await fetch(path, { ...options, headers }).catch(unreachable);
    if (sent !== token()) throw failure("The token has changed.", 401);
    if (response.ok) return response;
    const { status, statusText } = response;
    // Only the publishers' token is forbidden to ask for the status.
    if (status === 401 || (status === 403 && path === "status")) {
      this.dispatchEvent(new Event("refused"));
      throw failure("Sign in again.", 401);
    }
    const problem = await response.json().catch(() => ({}));
    const answer = `The server answers ${status} ${statusText}`.trim();
    throw failure(problem?.error ?? problem?.results?.[0].reason ?? answer, status);
  }

  #pause() {
    return new Promise((done) => {
      const wake = () => (this.#wake.delete(wake), done());
      this.#wake.add(wake);
      setTimeout(wake, POLL_MS);
    });
  }
}

/** `passing` says that asking again may work. */
const failure = (message, status) =>
  Object.assign(new Error(message), { status, passing: !status || status === 429 || status >= 500 });

function missing(error) {
  if (error.status !== 404) throw error;
  return null;
}

function unreachable(error) {
  if (error.name === "AbortError" || error.passing) throw error;
  const causes = { TimeoutError: "The server does not answer.", SyntaxError: "Something else answers for the server." };
  throw failure(causes[error.name] ?? "The server cannot be reached.");
}

/** A value of null or undefined is left out. */
export const withQuery = (path, query) =>
  `${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`;

function itemPath(kind, id, rest, query) {
  // A browser would resolve these two ids as folders.
  const dotted = id === "." || id === "..";
  return withQuery(`${kind}s/${dotted ? "-" : encodeURIComponent(id)}${rest}`, {
    ...query,
    [kind]: dotted ? id : null,
  });
}

const gamePath = (id, rest = "", query = {}) => itemPath("game", id, rest, query);
const accountPath = (id, community) => itemPath("account", id, "", { community });
