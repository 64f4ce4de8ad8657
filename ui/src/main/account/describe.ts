import type { AccountToken } from "../../bindings/AccountToken";
import type { AccountView } from "../../bindings/AccountView";
import type { Choices } from "../../bindings/Choices";
import { hostOf as hostIn } from "../../shared/words";
import { dayOf, momentOf } from "../dates";
import type { Status } from "../status";

/** The account's name among an access's sources. */
export const ACCOUNT = "prorm";
export const TOKEN_LIMIT = 5;

export const TOKEN_STATUS: Record<AccountToken["state"], Status> = {
  live: { label: "Active", tone: "good" },
  revoking: { label: "Being revoked", tone: "caution" },
  revoked: { label: "Revoked", tone: "neutral" },
  expired: { label: "Ended", tone: "neutral" },
};

export const NOT_TOLD = "prorm hasn't been told yet. Keylend keeps trying for as long as it is running.";

export function hostOf({ address }: AccountView): string {
  return hostIn(address);
}

export function lastUseOf({ lastUsedAt }: AccountToken): string {
  return lastUsedAt ? `Last used ${momentOf(lastUsedAt)}.` : "Never used.";
}

/** Two lines: where it is and what it can do, then its dates. */
export function describeToken(token: AccountToken, choices: Choices): string {
  const { accessId, label, resource, state, expiresAt } = token;
  const place = accessId ? "On this computer" : `Elsewhere${label ? ` (${label})` : ""}`;
  const lock = resource ? `, in one ${resource.kind}` : "";
  const end = state === "live" && expiresAt ? ` Ends ${dayOf(expiresAt)}.` : "";
  return `${place}. ${powersOf(token, choices)}${lock}.\n${lastUseOf(token)}${end}`;
}

function powersOf({ capabilities }: AccountToken, choices: Choices): string {
  const holds = (capability: string): boolean => capabilities.includes(capability);
  if (choices.capabilities.some(({ capability, destructive }) => destructive && holds(capability))) {
    return "Can change or delete";
  }
  return holds("data:read") ? "Can read your data" : "Can't read your rows";
}

export function accountTitle({ isKeylend }: AccountView): string {
  return isKeylend ? "Keylend server" : "prorm account";
}
