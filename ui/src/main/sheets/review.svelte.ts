import type { Channel } from "@tauri-apps/api/core";
import type { ColumnCorrection } from "../../bindings/ColumnCorrection";
import type { Correction } from "../../bindings/Correction";
import type { Headway } from "../../bindings/Headway";
import type { Problem } from "../../bindings/Problem";
import type { SheetView } from "../../bindings/SheetView";
import { asProblem } from "../../shared/action.svelte";
import { owner } from "../commands";
import { Jobs } from "./jobs.svelte";

/** One spreadsheet's tables, and the person's corrections to them. */
export class Review {
  tables: SheetView[] | null = $state.raw(null);
  problem: Problem | null = $state.raw(null);
  wasStopped: boolean = $state(false);
  /** Corrections that have yet to apply. */
  unsaved: number = $state(0);
  /** Rises when a correction is not made, so that its control can be put back. */
  setbacks: number = $state(0);
  readonly jobs = new Jobs();
  readonly #name: string;

  constructor(name: string) {
    this.#name = name;
  }

  /** Reads it now, and on each return from another program, where it may have been saved. Returns what ends that. */
  watch(): () => void {
    const again = (): void => void (this.jobs.count === 0 && !this.wasStopped && this.load());
    void this.load();
    addEventListener("focus", again);
    return () => {
      removeEventListener("focus", again);
      if (this.unsaved === 0) this.jobs.stop();
    };
  }

  load(): Promise<void> {
    return this.jobs.run(async (onProgress) => void (await this.#take(owner.sheets(this.#name, onProgress))));
  }

  /** `change` is given the correction as it is by its turn, so that quick clicks don't undo each other. */
  async correct(table: SheetView, change: (now: Correction) => Partial<Correction>): Promise<void> {
    const { setbacks } = this;
    const send = async (onProgress: Channel<Headway>): Promise<void> => {
      // One before it failed or was cancelled, and every control has been put back.
      if (this.setbacks !== setbacks) return;
      const { correction } = this.tables?.find((other) => keyOf(other) === keyOf(table)) ?? table;
      const reply = owner.correctSheet(this.#name, { ...correction, ...change(correction) }, onProgress);
      if (!(await this.#take(reply))) this.setbacks += 1;
    };
    this.unsaved += 1;
    await this.jobs.run(send);
    this.unsaved -= 1;
  }

  correctColumns(table: SheetView, names: string[], change: Partial<ColumnCorrection>): Promise<void> {
    return this.correct(table, ({ columns }) => ({
      columns: columns.map((column) => (names.includes(column.name) ? { ...column, ...change } : column)),
    }));
  }

  async #take(reply: Promise<SheetView[] | null>): Promise<boolean> {
    try {
      const tables = await reply;
      [this.tables, this.problem, this.wasStopped] = [tables ?? this.tables, null, tables === null];
      return tables !== null;
    } catch (error) {
      [this.problem, this.wasStopped] = [asProblem(error), false];
      return false;
    }
  }
}

/** Unlike a table's name, this stays the same when files are saved beside it. */
export function keyOf({ correction: { file, sheet } }: SheetView): string {
  return `${file}/${sheet}`;
}
