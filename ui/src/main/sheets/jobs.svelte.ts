import { Channel } from "@tauri-apps/api/core";
import type { Headway } from "../../bindings/Headway";
import { owner } from "../commands";

/** Most files are read sooner, and progress would only flicker. */
const QUIET_MS = 250;

/** Readings of files, one after another. */
export class Jobs {
  /** Present once the current one has been going for a moment. */
  headway: Headway | null = $state.raw(null);
  /** How many have yet to end. */
  count: number = $state(0);
  #channel: Channel<Headway> | null = null;
  #last: Promise<unknown> = Promise.resolve();

  run(work: (onProgress: Channel<Headway>) => Promise<void>): Promise<void> {
    this.count += 1;
    const done = this.#last.then(() => this.#watch(work)).finally(() => (this.count -= 1));
    this.#last = done.catch(() => {});
    return done;
  }

  /** Stops the current one. */
  stop(): void {
    if (this.#channel) void owner.stopReading(this.#channel.id);
  }

  async #watch(work: (onProgress: Channel<Headway>) => Promise<void>): Promise<void> {
    let latest: Headway;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const channel: Channel<Headway> = new Channel((headway) => {
      // News can arrive after the reply.
      if (this.#channel !== channel) return;
      latest = headway;
      if (this.headway) this.headway = headway;
      else timer ??= setTimeout(() => (this.headway = latest), QUIET_MS);
    });
    this.#channel = channel;
    try {
      await work(channel);
    } finally {
      clearTimeout(timer);
      [this.#channel, this.headway] = [null, null];
    }
  }
}
