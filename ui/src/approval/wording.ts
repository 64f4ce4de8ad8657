import type { Prompt } from "../bindings/Prompt";
import { capitalised } from "../shared/words";

/** What fits on the button after "Mark as". */
const LONGEST_STATE = 14;

/** The words on the button that approves. */
export function approvalOf({ verb, record, tool }: Prompt): string {
  if (verb === "confirm") return "It's me";
  if (tool === "keylend_lockdown") return "Lock down";
  if (verb === "mark")
    return record && record.toState.length <= LONGEST_STATE ? `Mark as ${record.toState}` : "Mark it";
  return `${verb === "make" ? "Make changes" : capitalised(verb)} once`;
}
