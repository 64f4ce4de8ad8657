import type { HistoryFilter } from "../../bindings/HistoryFilter";
import type { OutcomeGroup } from "../../bindings/OutcomeGroup";

export const YOU = "owner";

/** Which lines of History the person has asked to see. */
export class Sifting {
  /** An access's id, or `YOU`. */
  who: string | null = $state(null);
  source: string | null = $state(null);
  outcome: OutcomeGroup | null = $state(null);
  search: string = $state("");

  readonly filter: HistoryFilter = $derived({
    asker: this.who === null || this.who === YOU ? this.who : { token: this.who },
    source: this.source,
    outcome: this.outcome,
    search: this.search.trim(),
  });

  constructor(who: string | null) {
    this.who = who;
  }

  clear(): void {
    [this.who, this.source, this.outcome, this.search] = [null, null, null, ""];
  }
}
