// A line's time. A log with no zone is read as UTC, so only UTC shows its times as they were written.

const MILLISECONDS_FROM = 1e11;
// Logs that give only the time of day are counted from 1970.
const DATED_FROM = Date.UTC(1971, 0);
const LIVE_WITHIN_SECONDS = 1800;

/** An event's `ts` in milliseconds, or null. */
export function instant(ts) {
  if (ts == null) return null;
  if (!Number.isNaN(Number(ts))) return Number(ts) * (ts < MILLISECONDS_FROM ? 1000 : 1);
  const time = Date.parse(hasZone(ts) ? ts : `${ts}Z`);
  return Number.isNaN(time) ? null : time;
}

const hasZone = (ts) => typeof ts !== "string" || !ts.includes("-") || /:.*(z|[+-][\d:]+)$/i.test(ts);

/** Whether a game came from a log: its times have no zone, or were not the time at which its events arrived. */
export function isArchived(rows, arrivedAt) {
  const { ts } = rows.find((row) => row.ts != null) ?? {};
  return !hasZone(ts) || Math.abs(instant(ts) / 1000 - arrivedAt) > LIVE_WITHIN_SECONDS;
}

export class Clock {
  #time;
  #date;

  /** Shows UTC, or else the reader's own time. */
  constructor(utc) {
    const timeZone = utc ? "UTC" : undefined;
    this.utc = utc;
    this.#time = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZone });
    this.#date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone });
  }

  /** The time, after its date unless that is today or unknown. */
  spell(ts) {
    const time = instant(ts);
    if (time === null) return "";
    const date = time >= DATED_FROM && this.#date.format(time);
    return `${date && date !== this.#date.format(Date.now()) ? `${date}, ` : ""}${this.#time.format(time)}`;
  }
}
