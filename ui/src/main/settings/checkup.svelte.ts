import type { Finding } from "../../bindings/Finding";
import type { Problem } from "../../bindings/Problem";
import { asProblem } from "../../shared/action.svelte";
import { owner } from "../commands";

/** One run of `keylend doctor` at a time. */
export class Checkup {
  isRunning: boolean = $state(true);
  /** Troubles first. Absent unless the last run finished. */
  findings: Finding[] | null = $state.raw(null);
  problem: Problem | null = $state.raw(null);
  #turn = 0;

  async run(): Promise<void> {
    const turn = ++this.#turn;
    [this.isRunning, this.findings, this.problem] = [true, null, null];
    const result = await owner.diagnose().catch(asProblem);
    if (turn !== this.#turn) return;
    this.isRunning = false;
    if (result && "kind" in result) this.problem = result;
    else this.findings = result && [...result.findings].sort((a, b) => Number(a.ok) - Number(b.ok));
  }

  stop(): void {
    this.#turn += 1;
    this.isRunning = false;
    void owner.stopDiagnosing();
  }
}
