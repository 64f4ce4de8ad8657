import { SvelteMap } from "svelte/reactivity";
import type { Problem } from "../../bindings/Problem";
import { asProblem } from "../../shared/action.svelte";
import { model, type News } from "../model.svelte";

/** Backups and restores, by database. A large one outlasts a visit to its page, so they are kept here. */
class Copying {
  /** "Backing up…" */
  readonly underWay = new SvelteMap<string, string>();
  readonly problems = new SvelteMap<string, Problem>();

  async run(name: string, label: string, work: () => Promise<News>): Promise<void> {
    if (this.underWay.has(name)) return;
    this.underWay.set(name, label);
    this.problems.delete(name);
    model.news = null;
    try {
      const news = await model.after(work());
      if (model.route.page === "database" && model.route.name === name) model.news = news;
    } catch (error) {
      this.problems.set(name, asProblem(error));
    } finally {
      this.underWay.delete(name);
    }
  }
}

export const copying = new Copying();
