import type { Engine } from "../../bindings/Engine";
import type { SourceView } from "../../bindings/SourceView";
import { reveal } from "../../shared/reveal";

export const SAMPLE = { title: "Shop", detail: "A made-up sample" };

export const ENGINES: Record<Engine, string> = { sqlite: "SQLite", postgres: "PostgreSQL", mysql: "MySQL or MariaDB" };

const UNITS = ["bytes", "KB", "MB", "GB", "TB"];

export function describe({ engine, place, origin, path, missing, spreadsheet }: SourceView): string {
  if (path === null || origin === null) return `${ENGINES[engine]} at ${place}`;
  const file = reveal(path.split(/[\\/]/).at(-1) ?? path);
  if (missing) return `${file} has been moved or deleted`;
  if (spreadsheet === "folder") return `Your folder ${file}`;
  return { sample: SAMPLE.detail, file: `Your file ${file}`, created: "Created by an AI app" }[origin];
}

export function pauseOf({ pausedBy }: SourceView): string | null {
  return pausedBy && { owner: "Paused by you", ai_app: "Paused by an AI app" }[pausedBy];
}

/** "212 KB", "1.4 GB" */
export function sizeOf(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), UNITS.length - 1);
  const amount = bytes / 1000 ** power;
  return `${amount.toLocaleString("en", { maximumFractionDigits: amount < 10 ? 1 : 0 })} ${UNITS[power]}`;
}
