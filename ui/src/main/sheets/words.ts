import type { Reading } from "../../bindings/Reading";
import type { SheetColumn } from "../../bindings/SheetColumn";
import type { SheetView } from "../../bindings/SheetView";
import type { SourceView } from "../../bindings/SourceView";

export const READINGS: Record<Reading, { name: string; example: string }> = {
  text: { name: "Text", example: "names and codes" },
  number: { name: "Numbers", example: "1,234.50" },
  "number-comma": { name: "Numbers, decimal comma", example: "1.234,50" },
  "date-dmy": { name: "Dates, day first", example: "31/03/2026" },
  "date-mdy": { name: "Dates, month first", example: "03/31/2026" },
  "date-ymd": { name: "Dates, year first", example: "2026-03-31" },
  time: { name: "Times", example: "14:30" },
  boolean: { name: "Yes or no", example: "true, false" },
};

/** "Dates, day first (31/03/2026)" */
export function withExample(reading: Reading): string {
  return `${READINGS[reading].name} (${READINGS[reading].example})`;
}

/** "Numbers (£)" */
export function typeOf({ reading, unit }: SheetColumn): string {
  return READINGS[reading].name + (unit ? ` (${unit})` : "");
}

/** Nobody need answer for what no AI app sees. */
export function questionsOf({ hidden, columns }: SheetView): SheetColumn[] {
  return hidden ? [] : columns.filter((column) => column.question !== null && !column.hidden);
}

export function isWorkbook({ spreadsheet, path }: SourceView): boolean {
  return spreadsheet === "file" && !/\.[ct]sv$/i.test(path ?? "");
}

export function kindOf(source: SourceView): string {
  if (source.spreadsheet === "folder") return "Folder of spreadsheets";
  return isWorkbook(source) ? "Workbook, read-only" : "Spreadsheet";
}
