import { today } from "./today.svelte";

const DAY_MS = 24 * 60 * 60 * 1000;

const LOCALE = localeOf(navigator.language);
const TIME = new Intl.DateTimeFormat(LOCALE, { timeStyle: "short" });
const DATE = new Intl.DateTimeFormat(LOCALE, { weekday: "long", day: "numeric", month: "long" });
const DATE_WITH_YEAR = new Intl.DateTimeFormat(LOCALE, { dateStyle: "full" });
const FIGURES = new Intl.DateTimeFormat(LOCALE, { day: "2-digit", month: "2-digit", year: "numeric" });
const WEEKDAY = new Intl.DateTimeFormat("en", { weekday: "long" });
const NEARBY: Record<number, string> = { [-1]: "yesterday", 0: "today", 1: "tomorrow" };

export function noteDate(): void {
  today.start = midnight(new Date());
}

export function timeOf(timestamp: string): string {
  return TIME.format(new Date(timestamp));
}

/** "today", "Friday 8 January" */
export function dayOf(timestamp: string): string {
  void today.start;
  const [date, now] = [new Date(timestamp), new Date()];
  // Rounded, because a day on which the clocks change is not 24 hours long.
  const daysAway = Math.round((midnight(date) - midnight(now)) / DAY_MS);
  return NEARBY[daysAway] ?? dateOf(date, date.getFullYear() === now.getFullYear());
}

/** "tomorrow at 14:30" */
export function momentOf(timestamp: string): string {
  return `${dayOf(timestamp)} at ${timeOf(timestamp)}`;
}

export function daysOf(count: number): string {
  return count === 1 ? "1 day" : `${count} days`;
}

/** The sentences are English, so another language gets its own order of figures rather than its names of months. */
function dateOf(date: Date, isThisYear: boolean): string {
  if (!/^en\b/.test(LOCALE)) return `${WEEKDAY.format(date)} ${FIGURES.format(date)}`;
  return (isThisYear ? DATE : DATE_WITH_YEAR).format(date);
}

/** A system with no locale can report one, such as "C", that is not a language. */
function localeOf(language: string): string {
  try {
    return Intl.DateTimeFormat.supportedLocalesOf(language)[0] ?? "en-GB";
  } catch {
    return "en-GB";
  }
}

function midnight(date: Date): number {
  return new Date(date).setHours(0, 0, 0, 0);
}
