<!-- @component Every row behind one sample. There may be a million, so only one page is ever held. -->
<script lang="ts">
  import type { Sample } from "../bindings/Sample";
  import { takeFocus } from "../shared/focus";
  import { Reading } from "../shared/reading.svelte";
  import RowTable from "./RowTable.svelte";

  const PAGE_ROWS = 100;

  const { sample, read, back }: { sample: Sample; read: (offset: number) => Promise<Sample>; back: () => void } =
    $props();

  const reading = new Reading<{ offset: number; page: Sample }>();
  const last = $derived(Math.ceil(sample.listed / PAGE_ROWS));
  let number = $state(1);

  function load(): void {
    const offset = (number - 1) * PAGE_ROWS;
    void reading.load(read(offset).then((page) => ({ offset, page })));
  }
  $effect(load);

  function turnTo(wanted: number): void {
    if (Number.isInteger(wanted)) number = Math.min(Math.max(wanted, 1), last);
  }

  function jump({ currentTarget: box }: { currentTarget: HTMLInputElement }): void {
    turnTo(Number(box.value.replaceAll(",", "")));
    box.value = String(number);
  }

  const grouped = (count: number): string => count.toLocaleString("en");
  const range = $derived.by(() => {
    if (reading.busy || !reading.value) return reading.problem ? "" : "Reading rows…";
    const { offset, page } = reading.value;
    return `Rows ${grouped(offset + 1)}–${grouped(offset + page.rows.length)} of ${grouped(sample.listed)}`;
  });
</script>

<!-- Never truly disabled, or the keyboard would lose its place at either end. -->
{#snippet turn(label: string, to: number)}
  <button class="quiet" aria-disabled={to === number || to < 1 || to > last} onclick={() => turnTo(to)}>{label}</button>
{/snippet}

<div class="bar small">
  <button onclick={back} {@attach takeFocus}>Back to the request</button>
  <strong>{sample.caption}</strong>
</div>

{#if reading.problem}
  <div class="bar small">
    <span class="problem" role="alert">{reading.problem.message}</span>
    <button onclick={load}>Try again</button>
  </div>
{:else if reading.value}
  {#key reading.value}<RowTable sample={reading.value.page} label={sample.caption} tall />{/key}
{/if}

<div class="bar small">
  <span class="range muted" role="status">{range}</span>
  {#if last > 1}
    <nav aria-label="Pages">
      {@render turn("First", 1)}
      {@render turn("Previous", number - 1)}
      <label>Page <input type="text" inputmode="numeric" value={number} onchange={jump} /> of {grouped(last)}</label>
      {@render turn("Next", number + 1)}
      {@render turn("Last", last)}
    </nav>
  {/if}
</div>

<style>
  .bar,
  nav {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 12px;
  }
  nav {
    gap: 4px;
    margin-right: -9px;
  }
  .range {
    margin-right: auto;
    font-variant-numeric: tabular-nums;
  }
  input {
    width: 64px;
    margin: 0 2px;
    text-align: center;
  }
  .problem {
    color: var(--caution);
  }
</style>
