import type { ServerDetail } from "../../bindings/ServerDetail";
import { Reading } from "../../shared/reading.svelte";
import { owner } from "../commands";
import { model } from "../model.svelte";

/** A server's tools, kept up to date for as long as the component that asks is shown. */
export function watchServer(name: () => string | null): Reading<ServerDetail> {
  const reading = new Reading<ServerDetail>();
  $effect(() => {
    const wanted = name();
    void model.revision;
    if (wanted !== null) void reading.load(owner.server(wanted));
  });
  return reading;
}
