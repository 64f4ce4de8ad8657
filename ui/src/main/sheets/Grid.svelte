<!-- @component A table's first rows, under a tick and a type for each column. -->
<script lang="ts">
  import type { Reading } from "../../bindings/Reading";
  import type { SheetView } from "../../bindings/SheetView";
  import OutsideText from "../../shared/OutsideText.svelte";
  import { reveal } from "../../shared/reveal";
  import type { Review } from "./review.svelte";
  import TypePicker from "./TypePicker.svelte";

  const SEARCH_FROM = 12;

  const { table, review }: { table: SheetView; review: Review } = $props();

  let search = $state("");
  let end: HTMLElement | undefined = $state();
  const isWide = $derived(table.columns.length >= SEARCH_FROM);
  const found = $derived(
    table.columns
      .map((column, place) => ({ ...column, place }))
      .filter(({ name }) => !isWide || name.toLowerCase().includes(search.trim().toLowerCase())),
  );
  const names = $derived(found.map(({ name }) => name));

  const hide = (names: string[], hidden: boolean): void => void review.correctColumns(table, names, { hidden });

  function chosenFor(name: string): Reading | null {
    return table.correction.columns.find((column) => column.name === name)?.reading ?? null;
  }
</script>

<div>
  {#if isWide}
    <div class="tools small">
      <input
        type="text"
        aria-label="Find a column"
        placeholder="Find a column"
        spellcheck="false"
        bind:value={search}
      />
      <button class="quiet" onclick={() => hide(names, false)}>Tick all{search ? " found" : ""}</button>
      <button class="quiet" onclick={() => hide(names, true)}>Untick all{search ? " found" : ""}</button>
      <button class="quiet skip" onclick={() => end?.focus()}>Skip the columns</button>
    </div>
  {/if}
  <div class="scroller">
    <table class="small" aria-label="First rows">
      <thead>
        <tr>
          {#each found as column (column.name)}
            {const name = $derived(reveal(column.name))}
            <th scope="col" class={{ asking: column.question && !column.hidden && !table.hidden }}>
              <label title="Column {column.letters}: {name}">
                <input
                  type="checkbox"
                  aria-label="Show column {name}"
                  checked={!column.hidden}
                  onchange={(event) => hide([column.name], !event.currentTarget.checked)}
                />
                <span class="name"><OutsideText text={name} /></span>
                {#if column.hidden}<span class="tag">Hidden</span>{/if}
              </label>
              <TypePicker
                {column}
                chosen={chosenFor(column.name)}
                choose={(reading) => review.correctColumns(table, [column.name], { reading })}
              />
            </th>
          {/each}
        </tr>
      </thead>
      <tbody class="selectable">
        {#each table.firstRows as row, index (index)}
          <tr>
            {#each found as { name, place, hidden, reading } (name)}
              <td class={{ hidden: hidden || table.hidden, number: reading.startsWith("number") }}>
                <OutsideText text={row[place] ?? ""} />
              </td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
  <p class="small muted" tabindex="-1" bind:this={end}>
    {#if found.length === 0}
      No column matches.
    {:else}
      The first rows, as AI apps read them. Untick a column to hide it.
    {/if}
  </p>
</div>

<style>
  .tools {
    display: flex;
    flex-wrap: wrap;
    gap: 4px;
    position: relative;
    padding: 6px 4px 6px 12px;
  }
  .tools input {
    flex: 1;
  }
  .skip:not(:focus) {
    position: absolute;
    clip-path: inset(50%);
  }
  .scroller {
    overflow-x: auto;
    position: relative;
  }
  /* Styling it keeps it in view, as the only sign of further columns. */
  .scroller::-webkit-scrollbar {
    height: 10px;
  }
  .scroller::-webkit-scrollbar-thumb {
    border: 2px solid var(--card);
    border-radius: 5px;
    background: var(--outline);
  }
  table {
    min-width: 100%;
    border-collapse: collapse;
    white-space: nowrap;
  }
  th {
    padding: 0 4px;
    background: var(--well);
    text-align: left;
  }
  th.asking {
    background: var(--caution-tint);
  }
  label {
    display: flex;
    align-items: center;
    gap: 6px;
    min-height: 32px;
    margin-bottom: -6px;
    padding: 0 6px;
    font-weight: 600;
  }
  .name,
  td {
    max-width: 200px;
    overflow: hidden;
    text-overflow: ellipsis;
  }
  .tag {
    background: var(--selected);
  }
  td {
    height: 24px;
    padding: 0 10px;
    border-block: 1px solid var(--line);
  }
  th + th,
  td + td {
    border-left: 1px solid var(--line);
  }
  .number {
    font-variant-numeric: tabular-nums;
    text-align: right;
  }
  .hidden {
    color: var(--muted);
    text-decoration: line-through;
  }
  p {
    padding: 6px 12px;
  }
</style>
