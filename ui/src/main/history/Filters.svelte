<script lang="ts">
  import type { OutcomeGroup } from "../../bindings/OutcomeGroup";
  import { ACCOUNT, accountTitle } from "../account/describe";
  import { model } from "../model.svelte";
  import Progress from "../parts/Progress.svelte";
  import { YOU, type Sifting } from "./sifting.svelte";

  const OUTCOMES: Record<OutcomeGroup, string> = {
    done: "Done",
    approved: "Approved by you",
    waiting: "Waiting",
    refused: "Refused",
    failed: "Didn't finish",
  };

  const { sifting, searching }: { sifting: Sifting; searching: boolean } = $props();

  let box: HTMLInputElement;
  export function focus(): void {
    box.focus();
  }
</script>

<div class="filters" role="search">
  <div class="box">
    <input type="text" aria-label="Search History" placeholder="Search" bind:this={box} bind:value={sifting.search} />
    {#if searching}<span class="soon"><Progress label="Searching…" /></span>{/if}
  </div>
  <select aria-label="Who" bind:value={sifting.who}>
    <option value={null}>Everyone</option>
    {#each model.overview.accesses as { id, name } (id)}<option value={id}>{name}</option>{/each}
    {#each model.overview.removed as [id, name] (id)}<option value={id}>{name} (removed)</option>{/each}
    <option value={YOU}>You</option>
  </select>
  <select aria-label="Which data" bind:value={sifting.source}>
    <option value={null}>All data</option>
    {#each model.everySource as { name, title } (name)}<option value={name}>{title}</option>{/each}
    {#if model.overview.account}<option value={ACCOUNT}>{accountTitle(model.overview.account)}</option>{/if}
  </select>
  <select aria-label="Outcome" bind:value={sifting.outcome}>
    <option value={null}>Any outcome</option>
    {#each Object.entries(OUTCOMES) as [value, title] (value)}<option {value}>{title}</option>{/each}
  </select>
</div>

<style>
  .filters {
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
  }
  .box {
    display: grid;
    flex: 1 1 100%;
    align-items: center;
    position: relative;
  }
  .box input {
    width: 100%;
    padding-right: 112px;
  }
  span {
    position: absolute;
    right: 10px;
  }
  select {
    flex: 1 1 140px;
    min-width: 0;
    max-width: none;
  }
</style>
