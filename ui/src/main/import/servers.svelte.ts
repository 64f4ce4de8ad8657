import type { AppServers } from "../../bindings/AppServers";
import { Reading } from "../../shared/reading.svelte";
import { owner } from "../commands";
import { model } from "../model.svelte";

/** The servers in an AI app's settings. Only a connected app's are watched, so they are read with each overview. */
export function watchAppServers(appId: () => string): Reading<AppServers> {
  const reading = new Reading<AppServers>();
  $effect(() => {
    void model.overview;
    void reading.load(owner.appServers(appId()));
  });
  return reading;
}
