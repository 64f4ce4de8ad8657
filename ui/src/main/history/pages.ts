import type { HistoryItem } from "../../bindings/HistoryItem";
import { owner } from "../commands";
import { dayOf } from "../dates";

const PAGE_SIZE = 50;

export interface Timeline {
  days: { day: string; items: HistoryItem[] }[];
  more: boolean;
}

/** The newest pages, all read afresh, because a line changes when its request is answered. */
export async function readTimeline(pages: number): Promise<Timeline> {
  const timeline: Timeline = { days: [], more: true };
  let before: number | null = null;
  for (let page = 0; page < pages && timeline.more; page += 1) {
    const items: HistoryItem[] = await owner.history(
      { asker: null, source: null, outcome: null, search: "" },
      before,
      PAGE_SIZE + 1,
    );
    timeline.more = items.length > PAGE_SIZE;
    for (const item of items.slice(0, PAGE_SIZE)) {
      const [day, latest] = [dayOf(item.at), timeline.days.at(-1)];
      if (latest?.day === day) latest.items.push(item);
      else timeline.days.push({ day, items: [item] });
      before = item.id;
    }
  }
  return timeline;
}
