// Numbers, times and links, as the page spells them.

export const percent = (share) => (share == null ? "–" : `${Math.round(share * 100)}%`);
export const figure = (value, digits = 2) => (value == null ? "–" : value.toFixed(digits));
export const grouped = new Intl.NumberFormat("en").format;
export const count = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

/** A change of probability, in percentage points. */
export const points = (change) => `${change < 0 ? "−" : "+"}${Math.abs(change * 100).toFixed(1)}`;

/** Looks up a key that a user chose, which may be "constructor". */
export const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);

export function span(seconds) {
  if (seconds < 60) return `${Math.max(0, Math.floor(seconds))} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 86400) return `${Math.floor(seconds / 3600)} h`;
  return count(Math.floor(seconds / 86400), "day");
}

export const ago = (then, now) => (now - then < 5 ? "just now" : `${span(now - then)} ago`);

const CALENDAR = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** One of the server's own times, which are Unix seconds. */
export const calendar = (seconds) => (seconds == null ? "" : CALENDAR.format(seconds * 1000));

/** For searching: without case or accents. */
export const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export const gameLink = (game, n) => `#/games/${encodeURIComponent(game)}${n == null ? "" : `?n=${n}`}`;
/** "-" is the API's word for no community. */
export const accountLink = ({ account, community }) =>
  `#/accounts/${encodeURIComponent(account)}?${new URLSearchParams({ community: community ?? "-" })}`;
