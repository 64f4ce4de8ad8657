import type { Channel } from "@tauri-apps/api/core";
import type { Arrival } from "../../bindings/Arrival";
import type { Headway } from "../../bindings/Headway";
import type { SourceView } from "../../bindings/SourceView";
import { asProblem } from "../../shared/action.svelte";
import { counted, listed } from "../../shared/words";
import { owner } from "../commands";
import type { Draft } from "../connect/draft.svelte";
import { model, type Route } from "../model.svelte";
import { Jobs } from "./jobs.svelte";

const MOST_NAMED = 3;
/** Leaving these would lose a token that is shown only once, or the way back to access that is being chosen. */
const RETURNED_TO: Route["page"][] = ["token", "hosted-token", "add-server"];

/** Adding files, which can be dropped on any page. */
class Intake {
  readonly jobs = new Jobs();
  isDragging: boolean = $state(false);
  /** Why some were not added, until the person has read it. */
  refusals: string[] = $state.raw([]);
  /** The access that is being chosen on this page, in which what is added gets ticked. */
  #draft: Draft | null = null;

  start(): void {
    void owner.watchDrops((drag) => {
      this.isDragging = drag === "entered";
      if (drag === "dropped") this.#add(owner.addDropped);
    });
  }

  choose(isFolder: boolean): void {
    if (this.jobs.count === 0) this.#add((onProgress) => owner.chooseSpreadsheets(isFolder, onProgress));
  }

  /** Returns the function that ends it. */
  tickIn(draft: Draft): () => void {
    this.#draft = draft;
    return () => {
      if (this.#draft === draft) this.#draft = null;
    };
  }

  #add(work: (onProgress: Channel<Headway>) => Promise<Arrival[]>): void {
    this.jobs
      .run(async (onProgress) => {
        const known = model.overview.sources.map(({ name }) => name);
        this.#show(await model.after(work(onProgress)), known);
      })
      .catch((error) => (this.refusals = [asProblem(error).message]));
  }

  #show(arrivals: Arrival[], known: string[]): void {
    const added = arrivals.flatMap((one) => (one.kind === "added" ? [one.source] : []));
    const stopped = arrivals.flatMap((one) => (one.kind === "stopped" ? [one.file] : []));
    this.refusals = [...this.refusals, ...arrivals.flatMap((one) => (one.kind === "refused" ? [one.message] : []))];
    const left = stopped.length > 0 ? `You cancelled, so ${were(stopped)} not added` : undefined;
    if (added.length > 0) this.#open(added, known, left && `${left}.`);
    else if (left) model.news = { title: left };
  }

  #open(added: SourceView[], known: string[], detail: string | undefined): void {
    const { route } = model;
    const fresh = added.filter(({ name }) => !known.includes(name));
    const titles = (fresh.length > 0 ? fresh : added).map(({ title }) => title);
    const news = { title: `${were(titles)} ${fresh.length > 0 ? "added" : "added before"}`, detail };

    let back: Route | undefined;
    if (this.#draft) back = { ...route, draft: this.#draft } as Route;
    else if (route.page === "sheets") back = route.back;
    else if (RETURNED_TO.includes(route.page)) back = route;
    if (back && "draft" in back) for (const { name } of added) back.draft?.share(name, true);

    const [name, ...next] = added.filter(({ spreadsheet }) => spreadsheet).map(({ name }) => name);
    model.go(name === undefined ? (back ?? { page: "data" }) : { page: "sheets", name, next, back }, news);
  }
}

/** "Stock was", "Stock and Till were", "12 files were" */
function were(names: string[]): string {
  const subject = names.length > MOST_NAMED ? counted(names.length, "file") : listed(names);
  return `${subject} ${names.length === 1 ? "was" : "were"}`;
}

export const intake = new Intake();
