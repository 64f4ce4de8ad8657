import type { AccessView } from "../bindings/AccessView";
import { ACCOUNT } from "./account/describe";

const HOUR_MS = 60 * 60 * 1000;

export type Tone = "good" | "caution" | "neutral";

export interface Status {
  label: string;
  tone: Tone;
}

export function hasEnded({ standing }: AccessView): boolean {
  return standing !== "live" && standing !== "paused";
}

/** Whether the owner can edit and renew it. */
export function isChangeable({ holder }: AccessView): boolean {
  return holder.kind !== "process" && holder.kind !== "minted";
}

/** When the person is first told that it is about to end. */
export function warnedFrom({ endsAt, terms }: AccessView): number {
  return Date.parse(endsAt) - (terms.days > 1 ? 24 * HOUR_MS : HOUR_MS);
}

/** When time alone will next change what is said of them. Midnight turns "tomorrow" into "today". */
export function nextChangeByTime(accesses: AccessView[], since: number): number {
  const moments = accesses.flatMap((access) => [
    warnedFrom(access),
    Date.parse(access.endsAt),
    ...access.extras.map(({ until }) => Date.parse(until)),
  ]);
  return Math.min(new Date(since).setHours(24, 0, 0, 0), ...moments.filter((moment) => moment >= since));
}

export function iconOf({ holder }: AccessView): "chat" | "person" | "key" {
  if (holder.kind === "session") return "person";
  return holder.kind === "app" ? "chat" : "key";
}

export function reaches({ terms }: AccessView, source: string): boolean {
  return terms.sources.includes(source) && (terms.lock ?? (terms.accountLock ? ACCOUNT : source)) === source;
}

export function hasGrown(before: string[], after: string[]): boolean {
  const known = new Set(before);
  return after.some((tool) => !known.has(tool));
}

export function statusOf(access: AccessView, allPaused: boolean): Status {
  const { holder, standing, lastContactAt } = access;
  if (hasEnded(access)) return { label: "Ended", tone: "caution" };
  if (allPaused || standing === "paused") return { label: "Paused", tone: "caution" };
  const entry = holder.kind === "app" ? holder.entry.kind : "present";
  if (entry === "switched_off") return { label: "Switched off", tone: "neutral" };
  if (entry === "changed") return { label: "Settings changed", tone: "caution" };
  if (entry !== "present") return { label: "Needs repair", tone: "caution" };
  if (access.accountEnded) return { label: "Needs renewing", tone: "caution" };
  return lastContactAt ? { label: "Connected", tone: "good" } : { label: "Not connected yet", tone: "neutral" };
}
