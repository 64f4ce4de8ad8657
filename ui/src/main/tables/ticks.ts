import type { ColumnOutline } from "../../bindings/ColumnOutline";
import type { Shown } from "../../bindings/Shown";
import type { TableOutline } from "../../bindings/TableOutline";
import { reveal } from "../../shared/reveal";
import { counted } from "../../shared/words";

/** The ticked columns of a table, or `null` for all of them. */
export type Columns = string[] | null;

/** A table or column to offer. It has no outline if it is known only from an earlier tick. */
export interface Offer<T> {
  name: string;
  outline?: T;
}

/** A tick that matches nothing is offered too: dropping it unseen would be as wrong as keeping it unseen. */
export function offers<T extends TableOutline | ColumnOutline>(outlines: T[], ticked: string[]): Offer<T>[] {
  const known = new Set(outlines.map(({ name }) => name));
  const strays = ticked.filter((name) => !known.has(name)).map((name) => ({ name }));
  return [...strays, ...outlines.map((outline) => ({ name: outline.name, outline }))];
}

/** "All tables", "Only 2 tables, with some columns hidden" */
export function extentOf(shown: Shown | undefined): string {
  if (shown === undefined) return "All tables";
  const tables = Object.values(shown);
  if (tables.length === 0) return "No tables";
  return `Only ${counted(tables.length, "table")}${tables.some(Boolean) ? ", with some columns hidden" : ""}`;
}

/** "All columns", "Only id, name" */
export function columnsOf(columns: Columns): string {
  if (columns === null) return "All columns";
  return columns.length === 0 ? "No columns, so it is hidden" : `Only ${columns.map(reveal).join(", ")}`;
}
