import type { AccessRule } from "../../bindings/AccessRule";
import type { DeviceView } from "../../bindings/DeviceView";
import type { SessionView } from "../../bindings/SessionView";
import { capitalised } from "../../shared/words";
import { dayOf, momentOf } from "../dates";

const KINDS: Record<SessionView["kind"], string> = {
  bearer: "A person's sign-in",
  device: "A person's computer",
  delegated: "An AI app's token",
  forward: "A computer's calls through a relay",
};

const seen = (at: string | null): string => (at ? `Last seen ${momentOf(at)}.` : "Not seen yet.");

export function describeSession({ kind, paused, lastSeenAt, expiresAt }: SessionView): string {
  // A device renews its own.
  const end = kind === "device" || kind === "forward" ? "" : ` Ends ${dayOf(expiresAt)}.`;
  return `${KINDS[kind]}${paused ? ", paused" : ""}. ${seen(lastSeenAt)}${end}`;
}

export function describeDevice({ computer, approves, lastSeenAt }: DeviceView, isThis: boolean): string {
  if (computer === null) return "Their ticket hasn't been used yet.";
  return `${isThis ? "This computer" : computer}. ${approves ? "Approves requests. " : ""}${seen(lastSeenAt)}`;
}

export function describeRule({ range, hours, timeZone }: AccessRule): string {
  const span = hours && `${hours.map((time) => time.slice(0, 5)).join(" to ")} (${timeZone})`;
  return capitalised([range && `from ${range}`, span].filter(Boolean).join(", "));
}
