import type { HistoryFilter } from "../../bindings/HistoryFilter";
import type { HistoryLine } from "../../bindings/HistoryLine";
import type { HistoryPage } from "../../bindings/HistoryPage";
import { owner } from "../commands";
import { dayOf } from "../dates";

export const PAGE_SIZE = 50;

export interface Timeline {
  /** What it was read with, which typing may since have changed. */
  filter: HistoryFilter;
  pages: number;
  days: { day: string; lines: (HistoryLine & { key: string })[] }[];
  more: boolean;
}

export function isNarrowed({ asker, source, outcome, search }: HistoryFilter): boolean {
  return asker !== null || source !== null || outcome !== null || search !== "";
}

/** The newest pages, all read afresh, because a line changes when its request is answered. */
export async function readTimeline(filter: HistoryFilter, pages: number): Promise<Timeline> {
  const timeline: Timeline = { filter, pages, days: [], more: true };
  const keys = new Set<string>();
  let before: number | null = null;
  for (let page = 0; page < pages && timeline.more; page += 1) {
    const { lines, next }: HistoryPage = await owner.historyPage(filter, before, PAGE_SIZE);
    [before, timeline.more] = [next, next !== null];
    for (const { item, run } of lines) {
      // A run is known by its start, so that it stays unfolded as it grows.
      const key = run && !keys.has(run.since) ? run.since : String(item.id);
      keys.add(key);
      const [day, latest] = [dayOf(item.at), timeline.days.at(-1)];
      if (latest?.day === day) latest.lines.push({ item, run, key });
      else timeline.days.push({ day, lines: [{ item, run, key }] });
    }
  }
  return timeline;
}
