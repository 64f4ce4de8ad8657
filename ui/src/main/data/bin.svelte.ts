import type { BinItem } from "../../bindings/BinItem";
import { Reading } from "../../shared/reading.svelte";
import { owner } from "../commands";
import { model } from "../model.svelte";

/** What is in the bin, kept up to date for as long as the component that asks is shown. */
export function watchBin(): Reading<BinItem[]> {
  const reading = new Reading<BinItem[]>();
  $effect(() => {
    void model.revision;
    void reading.load(owner.bin());
  });
  return reading;
}
