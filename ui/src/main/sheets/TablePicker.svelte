<!-- @component Tabs for a few tables, as a workbook has, and a list for many. -->
<script lang="ts">
  import type { SheetView } from "../../bindings/SheetView";
  import { reveal } from "../../shared/reveal";
  import { counted } from "../../shared/words";
  import { keyOf } from "./review.svelte";
  import { questionsOf } from "./words";

  const MOST_TABS = 6;

  const { tables, table, choose }: { tables: SheetView[]; table: SheetView; choose: (table: SheetView) => void } =
    $props();

  const id = $props.id();
  const place = $derived(tables.indexOf(table));

  function go(to: number): void {
    const other = tables[to];
    if (other) choose(other);
  }

  function labelOf(table: SheetView): string {
    const questions = questionsOf(table).length;
    const mark = table.hidden
      ? "hidden"
      : table.problem
        ? "can't be read"
        : questions && counted(questions, "question");
    return reveal(table.table) + (mark ? ` (${mark})` : "");
  }
</script>

{#if tables.length <= MOST_TABS}
  <div role="radiogroup" aria-label="Table">
    {#each tables as other, index (keyOf(other))}
      <label class="small">
        <input class="covering" type="radio" name={id} checked={index === place} onchange={() => go(index)} />
        {labelOf(other)}
      </label>
    {/each}
  </div>
{:else}
  <div>
    <select aria-label="Table" bind:value={() => place, go}>
      {#each tables as other, index (keyOf(other))}<option value={index}>{labelOf(other)}</option>{/each}
    </select>
    <span class="small muted">Table {place + 1} of {tables.length}</span>
    <button aria-label="Previous table" aria-disabled={place === 0} onclick={() => go(place - 1)}>Previous</button>
    <button aria-label="Next table" aria-disabled={place === tables.length - 1} onclick={() => go(place + 1)}>
      Next
    </button>
  </div>
{/if}

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px;
    margin-bottom: -6px;
  }
  select {
    flex: 1;
    min-width: 0;
    max-width: none;
  }
  span {
    padding: 0 8px;
  }
  label {
    position: relative;
    padding: 7px 14px;
    border-radius: 8px;
    background: var(--selected);
    font-weight: 500;
  }
  label:has(:checked) {
    background: var(--accent-fill);
    color: #ffffff;
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--accent);
    outline-offset: 1px;
  }
</style>
