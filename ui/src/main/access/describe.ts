import type { AccessView } from "../../bindings/AccessView";
import { momentOf } from "../dates";
import { hasEnded } from "../status";

/** Only the summary's own sentences start so: a name can have a full stop in it too. */
const NEXT_SENTENCE = /\. (?=It can |At prorm it |Changing (?:rows,|or) )(.)/g;

/** "Until tomorrow at 14:30, Claude Desktop can read Shop, but can't change anything." */
export function sentenceOf(access: AccessView, allPaused: boolean): string {
  const { name, summary, standing, expiresAt } = access;
  const clauses = summary.replace(NEXT_SENTENCE, (_, first: string) => `; ${first.toLowerCase()}`);
  const abilities = `${name} ${clauses.charAt(0).toLowerCase()}${clauses.slice(1)}`;
  if (hasEnded(access)) return `If you renew it, ${abilities}`;
  const until = allPaused || standing === "paused" ? "Once resumed, and until" : "Until";
  return `${until} ${momentOf(expiresAt)}, ${abilities}`;
}

export function endingOf(access: AccessView): string {
  const { standing, endsAt, expiresAt } = access;
  if (standing === "idle") return "Ended after 7 days without use";
  if (hasEnded(access)) return `Ended ${momentOf(expiresAt)}`;
  const [end, expiry] = [momentOf(endsAt), momentOf(expiresAt)];
  return end === expiry ? `Ends ${expiry}` : `Ends sooner if it goes unused: ${end}`;
}
