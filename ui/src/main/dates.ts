const DAY_MS = 24 * 60 * 60 * 1000;

/** The sentences are English, so dates are too, in the person's own variety where they have one. */
const LOCALE = /^en-[A-Z]{2}$/.test(navigator.language) ? navigator.language : "en-GB";
const TIME = new Intl.DateTimeFormat(LOCALE, { timeStyle: "short" });
const DATE = new Intl.DateTimeFormat(LOCALE, { weekday: "long", day: "numeric", month: "long" });
const DATE_WITH_YEAR = new Intl.DateTimeFormat(LOCALE, { dateStyle: "full" });
const NEARBY: Record<number, string> = { [-1]: "yesterday", 0: "today", 1: "tomorrow" };

export function timeOf(timestamp: string): string {
  return TIME.format(new Date(timestamp));
}

/** "today", "Friday 8 January" */
export function dayOf(timestamp: string): string {
  const [date, now] = [new Date(timestamp), new Date()];
  // Rounded, because a day on which the clocks change is not 24 hours long.
  const daysAway = Math.round((midnight(date) - midnight(now)) / DAY_MS);
  return NEARBY[daysAway] ?? (date.getFullYear() === now.getFullYear() ? DATE : DATE_WITH_YEAR).format(date);
}

/** "tomorrow at 14:30" */
export function momentOf(timestamp: string): string {
  return `${dayOf(timestamp)} at ${timeOf(timestamp)}`;
}

export function daysOf(count: number): string {
  return count === 1 ? "1 day" : `${count} days`;
}

function midnight(date: Date): number {
  return new Date(date).setHours(0, 0, 0, 0);
}
