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

export function ago(then, now) {
  const seconds = Math.max(0, now - then);
  if (seconds < 5) return "just now";
  if (seconds < 60) return `${Math.floor(seconds)} s ago`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  if (seconds < 86400) return `${Math.floor(seconds / 3600)} h ago`;
  return `${count(Math.floor(seconds / 86400), "day")} ago`;
}

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const CALENDAR = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const MILLISECONDS_FROM = 1e11;

function spell(format, ts) {
  if (ts == null) return "";
  const date = new Date(typeof ts === "number" && ts < MILLISECONDS_FROM ? ts * 1000 : ts);
  return Number.isNaN(date.getTime()) ? "" : format.format(date);
}

export const clock = (ts) => spell(CLOCK, ts);
export const calendar = (ts) => spell(CALENDAR, ts);

export const gameLink = (game, n) => `#/games/${encodeURIComponent(game)}${n == null ? "" : `?n=${n}`}`;
