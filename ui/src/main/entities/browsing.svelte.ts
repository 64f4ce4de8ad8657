import type { RecordHistory } from "../../bindings/RecordHistory";
import type { RecordFilter } from "../../bindings/RecordFilter";
import type { RecordPage } from "../../bindings/RecordPage";
import { owner } from "../commands";

export type Tab = "steps" | "records" | "rules" | "sharing" | "settings";

/** Where the person is on a source's page. It is carried through a visit to a record. */
export class Browsing {
  tab: Tab = $state("steps");
  /** Absent for the first entity, and for its newest version. */
  entity: string | null = $state(null);
  version: number | null = $state(null);
  state: string | null = $state(null);
  search: string = $state("");
  pages: number = $state(1);
  /** The id of the record that was last opened, which gets the keyboard back. */
  visited: string | null = null;

  pick(entity: string): void {
    [this.entity, this.version] = [entity, null];
    this.narrow(null, "");
  }

  narrow(state: string | null, search: string): void {
    [this.state, this.search, this.pages, this.visited] = [state, search, 1, null];
  }
}

/** The newest pages, all read afresh, because any record may have moved on. */
export async function readRecords(source: string, filter: RecordFilter, pages: number): Promise<RecordPage> {
  const all = await owner.entityRecords(source, filter);
  for (let page = 1; page < pages && all.next !== null; page += 1) {
    const { records, next } = await owner.entityRecords(source, { ...filter, before: all.next });
    all.records.push(...records);
    all.next = next;
  }
  return all;
}

export async function readHistory(source: string, entity: string, id: string, pages: number): Promise<RecordHistory> {
  const all = await owner.recordHistory(source, entity, id, null);
  for (let page = 1; page < pages && all.next !== null; page += 1) {
    const { steps, next } = await owner.recordHistory(source, entity, id, all.next);
    all.steps.push(...steps);
    all.next = next;
  }
  return all;
}
