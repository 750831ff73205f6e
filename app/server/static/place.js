// Where the reader is. The address holds what is worth sharing, and the tab remembers the rest for Back and reload.

export class Place {
  #key;

  /** The place that the address names now. */
  constructor() {
    const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
    const [section, ...rest] = path.split("/");
    this.path = path;
    this.section = section;
    /** The game or account that the path names, if any. */
    this.id = rest.length ? decoded(rest.join("/")) : null;
    this.query = new URLSearchParams(query);
    if (!history.state?.visit) history.replaceState({ visit: `${Date.now()}-${Math.random()}` }, "");
    this.#key = `tellstream-visit-${history.state.visit}`;
    this.#keepAddress();
  }

  /** What was remembered during this step of the browser's history. */
  get memory() {
    return JSON.parse(sessionStorage.getItem(this.#key)) ?? {};
  }

  remember(changes) {
    sessionStorage.setItem(this.#key, JSON.stringify({ ...this.memory, ...changes }));
  }

  forget() {
    sessionStorage.removeItem(this.#key);
  }

  /** Changes the address's query without a step in the history. An empty value is left out. */
  setQuery(changes) {
    for (const [name, value] of Object.entries(changes)) {
      if (value) this.query.set(name, value);
      else this.query.delete(name);
    }
    history.replaceState(history.state, "", this.#address);
    this.#keepAddress();
  }

  get #address() {
    return `#/${this.path}${this.query.size ? `?${this.query}` : ""}`;
  }

  #keepAddress() {
    if (this.id === null) sessionStorage.setItem(`tellstream-last-${this.section}`, this.#address);
  }
}

/** A list's address, with the search and the filters that it last had. */
export const lastAddress = (section) => sessionStorage.getItem(`tellstream-last-${section}`) ?? `#/${section}`;

// A typed address may hold a bare "%".
const decoded = (text) => new URLSearchParams(`id=${text.replace(/[+&]/g, encodeURIComponent)}`).get("id");
