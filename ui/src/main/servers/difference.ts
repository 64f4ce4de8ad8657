import { diffWordsWithSpace } from "diff";
import type { Difference } from "../../bindings/Difference";

/** Past this, little is left in common, and comparing would stall the window. */
const MOST_EDITS = 500;

const PLACES: [RegExp, string][] = [
  [/^description$/, "Description"],
  [/^(annotations › )?title$/, "Title"],
  [/^annotations › readOnlyHint$/, "Says that it only looks"],
  [/^annotations › destructiveHint$/, "Says that it may change or delete"],
  [/^inputSchema › properties › /, "What it takes › "],
  [/^inputSchema/, "What it takes"],
  [/^outputSchema( › properties)?/, "What it gives back"],
];

export interface Piece {
  text: string;
  changed: boolean;
}

export function placeOf({ path }: Difference): string {
  const place = PLACES.find(([pattern]) => pattern.test(path));
  return place ? path.replace(...place) : path;
}

/** What an AI app reads as instructions comes before the technical detail. */
export function inReadingOrder(differences: Difference[]): Difference[] {
  const rank = ({ path }: Difference): number => (path === "description" ? 0 : path.endsWith("description") ? 1 : 2);
  return [...differences].sort((one, other) => rank(one) - rank(other));
}

/** Each side whole, cut where it starts and stops differing from the other. */
export function piecesOf({ before, after }: Difference): Record<"before" | "after", Piece[]> {
  const parts = before !== null && after !== null && diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS });
  if (!parts) return { before: whole(before), after: whole(after) };
  const side = (other: "added" | "removed"): Piece[] =>
    parts.filter((part) => !part[other]).map((part) => ({ text: part.value, changed: part.added || part.removed }));
  return { before: side("added"), after: side("removed") };
}

function whole(text: string | null): Piece[] {
  return text === null ? [] : [{ text, changed: true }];
}
