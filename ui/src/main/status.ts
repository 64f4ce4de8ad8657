import type { AccessView } from "../bindings/AccessView";

export type Tone = "good" | "caution" | "neutral";

export interface Status {
  label: string;
  tone: Tone;
}

export function hasEnded({ standing }: AccessView): boolean {
  return standing !== "live" && standing !== "paused";
}

export function statusOf(access: AccessView, allPaused: boolean): Status {
  const { holder, standing, lastContactAt } = access;
  if (hasEnded(access)) return { label: "Ended", tone: "caution" };
  if (allPaused || standing === "paused") return { label: "Paused", tone: "caution" };
  if (holder.kind === "app" && holder.entry.kind !== "present") return { label: "Needs repair", tone: "caution" };
  if (access.accountEnded) return { label: "Needs renewing", tone: "caution" };
  return lastContactAt ? { label: "Connected", tone: "good" } : { label: "Not connected yet", tone: "neutral" };
}
