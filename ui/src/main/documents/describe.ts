import type { DocumentsView } from "../../bindings/DocumentsView";
import { reveal } from "../../shared/reveal";

export const MANUAL = "Keylend's manual";

export function folderOf({ place, missing }: DocumentsView): string {
  const folder = place.split(/[\\/]/).at(-1) ?? place;
  return missing ? `The folder ${folder} has been moved or deleted` : `Documents in your folder ${folder}`;
}

/** A page's place in its folder: its slug without the source's name. */
export function pathOf(slug: string): string {
  return reveal(slug.slice(slug.indexOf("/") + 1));
}
