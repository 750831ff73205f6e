// The views' data, from a running server. It retries for as long as a view is open.

const TOKEN = "tellstream-token";
const POLL_MS = 1000;
// The server sends a heartbeat more often than this.
const SILENCE_MS = 30_000;

export class ServerSource extends EventTarget {
  live = true;
  #wake = new Set();

  get token() {
    return localStorage.getItem(TOKEN);
  }

  set token(token) {
    if (token) localStorage.setItem(TOKEN, token);
    else localStorage.removeItem(TOKEN);
    this.#refresh();
  }

  watchGames(query, show, signal) {
    this.watch(`games?${new URLSearchParams(query)}`, show, signal);
  }

  watchGame(id, show, signal) {
    this.watch(gamePath(id), show, signal);
  }

  /** Calls `show` with what is at `path`, or null if nothing is, again and again. */
  async watch(path, show, signal) {
    while (!signal.aborted) {
      const found = await this.#json(path, {
        signal: AbortSignal.any([signal, AbortSignal.timeout(SILENCE_MS)]),
      }).catch((error) => (error.status === 404 ? null : undefined));
      if (found !== undefined && !signal.aborted) show(found);
      do await this.#pause();
      while (document.hidden && !signal.aborted);
    }
  }

  /** Calls `take` with a game's predictions in order, resuming after the last one whenever the connection drops. */
  async follow(id, take, signal) {
    let after = -1;
    while (!signal.aborted) {
      try {
        for await (const rows of this.#stream(`stream?${new URLSearchParams({ game: id, after })}`, signal)) {
          after = rows.at(-1).n;
          take(rows);
        }
      } catch {
        // The bar shows that the server is away.
      }
      await this.#pause();
    }
  }

  explain(id, player, n) {
    return this.#json(gamePath(id, "/explanation", { player, n }));
  }

  label(game, of, act) {
    return this.#change("events", "POST", { game, type: "label", of, act });
  }

  dismiss(id, through) {
    return this.#change(gamePath(id, "/dismissal"), "POST", { through });
  }

  remove(id) {
    return this.#change(gamePath(id), "DELETE");
  }

  // EventSource cannot send a token, so the events are read from a fetch.
  async *#stream(path, signal) {
    const dropped = new AbortController();
    const drop = () => dropped.abort();
    // A browser has six connections to a server, so a tab in the background gives its own up.
    if (document.hidden) return;
    document.addEventListener("visibilitychange", drop, { signal: dropped.signal });
    let watchdog = setTimeout(drop, SILENCE_MS);
    try {
      const response = await this.#fetch(path, { signal: AbortSignal.any([signal, dropped.signal]) });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      let unfinished = "";
      for (let chunk; !(chunk = await reader.read()).done;) {
        clearTimeout(watchdog);
        watchdog = setTimeout(drop, SILENCE_MS);
        const lines = (unfinished + chunk.value).split("\n");
        unfinished = lines.pop();
        const rows = lines
          .filter((line) => line.startsWith("data: "))
          .map((line) => JSON.parse(line.slice("data: ".length)));
        if (rows.length) yield rows;
      }
    } finally {
      clearTimeout(watchdog);
      drop();
    }
  }

  async #change(path, method, body) {
    await this.#fetch(path, { method, body: body && JSON.stringify(body) });
    this.#refresh();
  }

  async #json(path, options) {
    return (await this.#fetch(path, options)).json();
  }

  async #fetch(path, options) {
    const headers = this.token ? { Authorization: `Bearer ${this.token}` } : {};
    const response = await fetch(path, { ...options, headers }).catch((error) => {
      if (error.name !== "AbortError") this.#report("offline");
      throw new Error("The server cannot be reached.");
    });
    this.#report(
      response.status === 401 || response.status === 403 ? "refused" : response.status === 502 ? "offline" : "online",
    );
    if (response.ok) return response;
    const problem = await response.json().catch(() => ({}));
    throw Object.assign(new Error(problem.error ?? problem.results?.[0].reason ?? response.statusText), {
      status: response.status,
    });
  }

  #report(status) {
    this.dispatchEvent(new CustomEvent("status", { detail: status }));
  }

  #pause() {
    return new Promise((done) => {
      const wake = () => (this.#wake.delete(wake), done());
      this.#wake.add(wake);
      setTimeout(wake, POLL_MS);
    });
  }

  #refresh() {
    for (const wake of this.#wake) wake();
  }
}

function gamePath(id, rest = "", query = {}) {
  // A browser would resolve these two ids as folders.
  const dotted = id === "." || id === "..";
  return `games/${dotted ? "-" : encodeURIComponent(id)}${rest}?${new URLSearchParams(dotted ? { ...query, game: id } : query)}`;
}
