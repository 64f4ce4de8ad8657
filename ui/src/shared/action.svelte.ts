import type { Problem } from "../bindings/Problem";

/** A command fails with a `Problem`, but Tauri's own refusals are plain text. */
export function asProblem(error: unknown): Problem {
  const isProblem = typeof error === "object" && error !== null && "kind" in error;
  return isProblem
    ? (error as Problem)
    : { kind: "failed", message: error instanceof Error ? error.message : String(error) };
}

/** Something that the person asked for: one at a time, keeping what went wrong for the screen. */
export class Action {
  busy: boolean = $state(false);
  problem: Problem | null = $state(null);

  async run(work: () => Promise<unknown>): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    this.problem = null;
    try {
      await work();
    } catch (error) {
      this.problem = asProblem(error);
    } finally {
      this.busy = false;
    }
  }
}
