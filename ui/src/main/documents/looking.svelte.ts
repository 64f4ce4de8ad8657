import type { Channel } from "@tauri-apps/api/core";
import type { Headway } from "../../bindings/Headway";
import { watchLatest } from "../../shared/latest.svelte";
import type { Reading } from "../../shared/reading.svelte";
import { Jobs } from "../sheets/jobs.svelte";

type Read<T> = (onProgress: Channel<Headway>) => Promise<T | null>;

/** Where the person is on a folder's page. It is carried through a visit to one of its pages. */
export class Shelf {
  tab: "search" | "pages" | "sharing" = $state("pages");
  query: string = $state("");
  filter: string = $state("");
  onlyTroubled: boolean = $state(false);
}

/** A look at a folder, which is first brought up to date. That can be long, so it shows progress and can be stopped. */
export class Look<T> {
  readonly jobs = new Jobs();
  readonly reading: Reading<T | null>;
  wasStopped: boolean = $state(false);
  #asked: number = $state(0);

  /** Lasts as long as the component that makes it. */
  constructor(prepare: () => Read<T> | null) {
    this.reading = watchLatest(() => {
      void this.#asked;
      const read = prepare();
      return read && (() => this.#run(read));
    });
    $effect(() => {
      // Files may have been saved in another program.
      const onReturn = (): void => void (!this.wasStopped && this.again());
      addEventListener("focus", onReturn);
      return () => {
        removeEventListener("focus", onReturn);
        this.jobs.stop();
      };
    });
  }

  again(): void {
    this.#asked += 1;
  }

  async #run(read: Read<T>): Promise<T | null> {
    let found: T | null = null;
    this.wasStopped = false;
    await this.jobs.run(async (onProgress) => void (found = await read(onProgress)));
    this.wasStopped = found === null;
    return found;
  }
}
