<!-- @component One table to tick, which unfolds into its columns. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { TableOutline } from "../../bindings/TableOutline";
  import Icon from "../../shared/Icon.svelte";
  import OutsideText from "../../shared/OutsideText.svelte";
  import { reveal } from "../../shared/reveal";
  import { counted, listed } from "../../shared/words";
  import { offers, type Columns, type Offer } from "./ticks";

  interface Props {
    table: Offer<TableOutline>;
    /** Absent while the table is not ticked. */
    columns: Columns | undefined;
    /** The database has answered, so what it did not list has gone. */
    isListed: boolean;
    set: (columns: Columns | undefined) => void;
  }
  const { table, columns, isListed, set }: Props = $props();

  const tickedAtFirst = untrack(() => columns ?? []);
  const name = $derived(reveal(table.name));
  const all = $derived(offers(table.outline?.columns ?? [], tickedAtFirst));
  const present = $derived(table.outline?.columns.map((column) => column.name) ?? tickedAtFirst);
  let open = $state(false);

  const has = (column: string): boolean => columns?.includes(column) ?? present.includes(column);

  function tick(column: string, ticked: boolean): void {
    const others = (columns ?? present).filter((other) => other !== column);
    set(ticked ? [...others, column] : others);
  }

  const warnings = $derived.by(() => {
    if (columns === undefined) return [];
    if (!table.outline) return isListed ? ["No longer there. A new table of this name would be shown."] : [];
    const quoted = (some: { name: string }[]): string => listed(some.map((column) => `“${reveal(column.name)}”`));
    const { isView, columns: outlines } = table.outline;
    const hidden = outlines.filter((column) => !has(column.name));
    if (hidden.length > 0 && hidden.length === outlines.length) return ["No column is ticked, so it stays hidden."];
    const computed = outlines.filter((column) => column.isComputed && has(column.name) && hidden.length > 0);
    const required = hidden.filter((column) => column.isRequired);
    return [
      isView && "A view shows whatever it was built from, even hidden tables and columns.",
      computed.length > 0 &&
        `A computed column shows whatever it was built from, even hidden ones: ${quoted(computed)}.`,
      required.length > 0 && `The AI app can't add rows here, because a new row needs ${quoted(required)}.`,
    ].filter((warning) => warning !== false);
  });
</script>

<div>
  <div class="head">
    <label>
      <input
        type="checkbox"
        aria-label="Table {name}"
        bind:checked={() => columns !== undefined, (ticked) => set(ticked ? null : undefined)}
      />
      <span class="name"><OutsideText text={name} /></span>
      {#if table.outline?.isView}<span class="small muted">view</span>{/if}
    </label>
    {#if columns !== undefined && all.length > 0}
      {const extent = $derived(columns === null ? "All columns" : `Only ${counted(columns.length, "column")}`)}
      <button
        type="button"
        class="quiet"
        aria-label="Columns of {name}: {extent}"
        aria-expanded={open}
        onclick={() => (open = !open)}
      >
        {extent}<Icon name="chevron" size={14} />
      </button>
    {/if}
  </div>

  {#if open && columns !== undefined}
    <div class="columns small" role="group" aria-label="Columns of {name}">
      <label class="every">
        <input type="checkbox" bind:checked={() => columns === null, (every) => set(every ? null : present)} />
        All columns, including any added later
      </label>
      {#each all as { name: column, outline } (column)}
        <label>
          <input
            type="checkbox"
            aria-label="Column {reveal(column)} of {name}"
            bind:checked={() => has(column), (ticked) => tick(column, ticked)}
          />
          <span>
            <OutsideText text={reveal(column)} />
            <span class="muted">
              {#if outline?.isComputed}computed{:else if outline?.isRequired}required{/if}
              {#if table.outline && !outline}no longer there{/if}
            </span>
          </span>
        </label>
      {/each}
    </div>
  {/if}
  {#each warnings as warning (warning)}<p class="small">{warning}</p>{/each}
</div>

<style>
  .head,
  label {
    display: flex;
    align-items: center;
    gap: 10px;
    min-height: 32px;
    overflow: hidden;
  }
  .head {
    padding: 2px 4px 2px 0;
  }
  .head label {
    flex: 1;
    padding-left: 12px;
  }
  .name {
    font-weight: 500;
  }
  button {
    outline-offset: -2px;
  }
  [aria-expanded="true"] > :global(svg) {
    rotate: 90deg;
  }
  .columns {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(180px, 1fr));
    padding: 0 12px 4px 36px;
  }
  .columns label {
    padding-left: 4px;
  }
  .every {
    grid-column: 1 / -1;
  }
  p {
    padding: 0 12px 8px 40px;
    color: var(--caution);
  }
</style>
