import type { Prompt } from "../bindings/Prompt";
import { capitalised } from "../shared/words";

/** What fits on the button after "Mark as". */
const LONGEST_STATE = 14;
const FILLED_IN = ["recording › actor", "recording › recorded_at", "arguments › actor", "arguments › actor_role"];

/** The words on the button that approves. */
export function approvalOf({ verb, record }: Prompt): string {
  if (verb === "mark")
    return record && record.toState.length <= LONGEST_STATE ? `Mark as ${record.toState}` : "Mark it";
  return `${verb === "make" ? "Make changes" : capitalised(verb)} once`;
}

/** Whether Keylend puts its own value in place of this argument. */
export function isReplaced({ record }: Prompt, path: string): boolean {
  return record !== null && FILLED_IN.includes(path);
}
