import { SvelteMap } from "svelte/reactivity";
import type { ServerOutcome } from "../../bindings/ServerOutcome";
import { counted, listed } from "../../shared/words";
import { owner } from "../commands";
import { model } from "../model.svelte";
import { Wait } from "../servers/wait.svelte";

const MOST_NAMED = 5;

/** Moving one AI app's servers, and how each has fared. */
export class Moving {
  static readonly #all: Record<string, Moving> = {};

  readonly wait = new Wait();
  readonly outcomes = new SvelteMap<string, ServerOutcome>();
  /** The one that is moving now. */
  current: string = $state("");
  readonly #appId: string;

  private constructor(appId: string) {
    this.#appId = appId;
  }

  /** It outlives its page, since the person may look elsewhere while servers start. */
  static for(appId: string): Moving {
    return (this.#all[appId] ??= new Moving(appId));
  }

  move(names: string[], signIn = false): Promise<void> {
    model.news = null;
    return this.wait.run(async () => {
      for (const name of names) {
        this.current = name;
        this.outcomes.delete(name);
        const { servers } = await model.after(owner.importServer(this.#appId, name, signIn));
        this.note(servers.filter(({ kind }) => kind !== "failed" || !this.wait.isCancelled));
        if (this.wait.isCancelled) return;
      }
    }, signIn);
  }

  note(outcomes: ServerOutcome[]): void {
    for (const outcome of outcomes) this.outcomes.set(outcome.name, outcome);
  }

  /** Whether the app's settings have been changed. */
  get hasChanged(): boolean {
    return [...this.outcomes.values()].some(({ kind }) => kind !== "failed");
  }
}

export function sentenceOf(outcome: ServerOutcome): string {
  if (outcome.kind === "failed") return outcome.problem.message;
  if (outcome.kind === "put_back") return "Put back in the app's settings.";
  const { tools, toolsLost: lost } = outcome;
  const named =
    lost.length > MOST_NAMED ? [...lost.slice(0, MOST_NAMED - 1), `${lost.length - MOST_NAMED + 1} more`] : lost;
  const hidden = lost.length > 0 ? ` Its access doesn't allow ${listed(named)}.` : "";
  return `Moved, with ${counted(tools.length, "tool")}.${hidden}`;
}
