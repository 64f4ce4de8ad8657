import type { Problem } from "../../bindings/Problem";
import { asProblem } from "../../shared/action.svelte";
import { owner } from "../commands";

const LOOK_FOR_PAGE_MS = 300;

type Work = (signIn: boolean) => Promise<unknown>;

/** A wait on a server, which may take minutes, may need a sign-in in the browser, and can be given up. */
export class Wait {
  busy: boolean = $state(false);
  problem: Problem | null = $state.raw(null);
  /** The page that was sent to the browser. */
  signInPage: string | null = $state(null);
  isCancelled = false;

  async run(work: Work, signIn = false): Promise<void> {
    if (this.busy) return;
    [this.busy, this.problem, this.isCancelled] = [true, null, false];
    const timer = signIn ? setInterval(() => void this.#lookForPage(), LOOK_FOR_PAGE_MS) : undefined;
    try {
      await work(signIn);
    } catch (error) {
      if (!this.isCancelled) this.problem = asProblem(error);
    } finally {
      clearInterval(timer);
      [this.busy, this.signInPage] = [false, null];
    }
  }

  async cancel(): Promise<void> {
    this.isCancelled = true;
    await owner.stopWaiting();
  }

  async #lookForPage(): Promise<void> {
    const page = await owner.signInPage();
    if (this.busy) this.signInPage = page;
  }
}
