import type { Channel } from "@tauri-apps/api/core";
import type { Arrival } from "../../bindings/Arrival";
import type { Headway } from "../../bindings/Headway";
import type { Problem } from "../../bindings/Problem";
import { asProblem } from "../../shared/action.svelte";
import { counted, listed } from "../../shared/words";
import { owner } from "../commands";
import type { Draft } from "../connect/draft.svelte";
import { model, type Route } from "../model.svelte";
import { Jobs } from "./jobs.svelte";

const MOST_NAMED = 3;
/** Leaving these would lose a token that is shown only once, or the way back to access that is being chosen. */
const RETURNED_TO: Route["page"][] = ["token", "hosted-token", "add-server"];

type Added = Extract<Arrival, { source: unknown }>;

/** Adding files, which can be dropped on any page. */
class Intake {
  readonly jobs = new Jobs();
  isDragging: boolean = $state(false);
  /** Why some were not added, until the person has read it. */
  refusals: string[] = $state.raw([]);
  /** Why definitions were not loaded, and how often the same files have been tried again. */
  unloaded: { problem: Problem; retries: number } | null = $state.raw(null);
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

  chooseDocuments(): void {
    if (this.jobs.count === 0) this.#add(owner.chooseDocuments);
  }

  /** For a new source, unless `replacing` names one. */
  chooseDefinitions(replacing: string | null): void {
    if (this.jobs.count === 0) this.#add(() => owner.chooseDefinitions(replacing));
  }

  reload(name: string): void {
    if (this.jobs.count === 0) this.#add(() => owner.reloadEntities(name));
  }

  retry(): void {
    if (this.jobs.count === 0) this.#add(owner.retryDefinitions, (this.unloaded?.retries ?? 0) + 1);
  }

  /** Returns the function that ends it. */
  tickIn(draft: Draft): () => void {
    this.#draft = draft;
    return () => {
      if (this.#draft === draft) this.#draft = null;
    };
  }

  #add(work: (onProgress: Channel<Headway>) => Promise<Arrival[]>, retries = 0): void {
    this.jobs
      .run(async (onProgress) => {
        const known = model.everySource.map(({ name }) => name);
        const arrivals = await model.after(work(onProgress));
        const problem = arrivals.find((one) => one.kind === "unloaded")?.problem;
        this.unloaded = problem ? { problem, retries } : null;
        if (problem) model.news = null;
        this.#show(arrivals, known);
      })
      .catch((error) => (this.refusals = [asProblem(error).message]));
  }

  #show(arrivals: Arrival[], known: string[]): void {
    const added = arrivals.filter((one) => "source" in one);
    const stopped = arrivals.flatMap((one) => (one.kind === "stopped" ? [one.file] : []));
    this.refusals = [...this.refusals, ...arrivals.flatMap((one) => (one.kind === "refused" ? [one.message] : []))];
    const left = stopped.length > 0 ? `You cancelled, so ${were(stopped)} not added` : undefined;
    if (added.length > 0) this.#open(added, known, left && `${left}.`);
    else if (left) model.news = { title: left };
  }

  #open(added: Added[], known: string[], detail: string | undefined): void {
    const { route } = model;
    const fresh = added.filter(({ source }) => !known.includes(source.name));
    const titles = (fresh.length > 0 ? fresh : added).map(({ source }) => source.title);
    const again = added.every(({ kind }) => kind === "entities") ? "loaded again" : "added before";
    const news = { title: `${were(titles)} ${fresh.length > 0 ? "added" : again}`, detail };

    let back: Route | undefined;
    if (this.#draft) back = { ...route, draft: this.#draft } as Route;
    else if (route.page === "sheets") back = route.back;
    else if (RETURNED_TO.includes(route.page)) back = route;
    if (back && "draft" in back) for (const { source } of added) back.draft?.share(source.name, true);

    const [name, ...next] = added.flatMap(({ kind, source }) =>
      kind === "database" && source.spreadsheet ? [source.name] : [],
    );
    model.go(name === undefined ? (back ?? pageOf(added)) : { page: "sheets", name, next, back }, news);
  }
}

/** The page of what was added, if that is one source and has something to look over. */
function pageOf([only, ...others]: Added[]): Route {
  if (!only || only.kind === "database" || others.length > 0) return { page: "data" };
  const { route } = model;
  const { name } = only.source;
  // Loading again leaves the person where they were.
  return route.page === "entities" && route.name === name ? route : { page: only.kind, name };
}

/** "Stock was", "Stock and Till were", "12 files were" */
function were(names: string[]): string {
  const subject = names.length > MOST_NAMED ? counted(names.length, "file") : listed(names);
  return `${subject} ${names.length === 1 ? "was" : "were"}`;
}

export const intake = new Intake();
