import type { Asks } from "../../bindings/Asks";
import type { EntitiesView } from "../../bindings/EntitiesView";
import type { EntityOperation } from "../../bindings/EntityOperation";
import type { EntityView } from "../../bindings/EntityView";
import { capitalised, counted, listed } from "../../shared/words";

const MOST_NAMED = 3;
const EITHER = new Intl.ListFormat("en-GB", { type: "disjunction" });
const ASKING: Record<Asks, string> = {
  always: "Asks you first.",
  sometimes: "Asks you if its rules want a person.",
  never: "Doesn't ask you.",
};

export const spaced = (name: string): string => name.replaceAll("_", " ");

/** "Refund and order records" */
export function recordsOf({ entities, files }: EntitiesView): string {
  if (entities.length > MOST_NAMED) return `${counted(entities.length, "kind")} of record`;
  return capitalised(`${files.length === 0 ? "sample " : ""}${listed(entities.map(spaced))} records`);
}

function stateTitle({ states }: EntityView, name: string): string {
  return capitalised(states.find((state) => state.name === name)?.title ?? name);
}

/** "From Draft or Submitted to Cancelled. Asks you first." A line for each place that it leads to. */
export function movesOf(view: EntityView, { moves }: EntityOperation): string {
  const ways = new Map<string, { from: string[]; to: string | null; asks: Asks }>();
  for (const { from, to, asks } of moves) {
    const end = from === to ? null : stateTitle(view, to);
    const key = JSON.stringify([end, asks]);
    ways.set(key, { from: [...(ways.get(key)?.from ?? []), stateTitle(view, from)], to: end, asks });
  }
  const sentences = [...ways.values()].map(({ from, to, asks }) => {
    const start = EITHER.format(from);
    return `${to === null ? `Stays in ${start}` : `From ${start} to ${to}`}. ${ASKING[asks]}`;
  });
  return sentences.join("\n");
}
