<!-- @component Rows of a table. A cell that would change has its old value struck out, above the new one. -->
<script lang="ts">
  import type { Sample } from "../bindings/Sample";
  import OutsideText from "../shared/OutsideText.svelte";
  import { counted } from "../shared/words";

  /** Enough to tell which row it is, without pushing a change out of view. */
  const MOST_LEADING = 2;
  /** A table can have over a thousand, and drawing them all at once would freeze the window. */
  const COLUMNS_AT_A_TIME = 30;

  interface Props {
    sample: Sample;
    label: string;
    /** It has a height of its own, and scrolls under its headings. */
    tall?: boolean;
  }
  const { sample, label, tall = false }: Props = $props();

  const { columns, rows, after } = $derived(sample);
  const changes = (row: number, column: number): boolean =>
    after[row] !== undefined && after[row][column] !== rows[row]?.[column];

  /** They come ordered by what changes in the first row, and later rows may change other columns. */
  const order = $derived.by(() => {
    const changed = columns.map((_, column) => rows.some((_, row) => changes(row, column)));
    const leading = Math.min(changed.indexOf(true), MOST_LEADING);
    const rank = (column: number): number => (column < leading ? 0 : changed[column] ? 1 : 2);
    return [...columns.keys()].sort((a, b) => rank(a) - rank(b));
  });
  let drawnCount = $state(COLUMNS_AT_A_TIME);
  const drawn = $derived(order.slice(0, drawnCount));
</script>

{#snippet value(cell: string | null | undefined)}
  {#if typeof cell !== "string"}<i class="muted">empty</i>{:else}<OutsideText text={cell} />{/if}
{/snippet}

<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard has to be able to scroll it) -->
<div class={["card selectable", { tall }]} role="group" aria-label={label} tabindex="0">
  <table>
    <thead>
      <tr>
        {#each drawn as column (column)}<th scope="col">{@render value(columns[column])}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each rows as cells, row (row)}
        <tr>
          {#each drawn as column (column)}
            {#if changes(row, column)}
              <td class="changed">
                <del><span class="visually-hidden">Was</span>{@render value(cells[column])}</del>
                <ins><span class="visually-hidden">Becomes</span>{@render value(after[row]?.[column])}</ins>
              </td>
            {:else}
              <td>{@render value(cells[column])}</td>
            {/if}
          {/each}
        </tr>
      {/each}
    </tbody>
  </table>
</div>
{#if drawn.length < order.length}
  <p class="small muted">
    {counted(order.length - drawn.length, "column")} not shown
    <button class="quiet" onclick={() => (drawnCount += COLUMNS_AT_A_TIME)}>Show more columns</button>
  </p>
{/if}

<style>
  div {
    position: relative;
    overflow: auto;
    border-radius: 8px;
  }
  .tall {
    max-height: 310px;
  }
  table {
    min-width: 100%;
    border-spacing: 0;
    font-size: 12px;
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    padding: 3px 5px;
    text-align: left;
    vertical-align: top;
    white-space: pre;
    /* Stacked accents could otherwise draw over the question. */
    overflow: hidden;
  }
  tr > :first-child {
    padding-left: 10px;
  }
  tr > :last-child {
    padding-right: 10px;
  }
  th {
    position: sticky;
    top: 0;
    border-bottom: 1px solid var(--line);
    background: var(--card);
    color: var(--muted);
    font-weight: 500;
  }
  tr + tr td {
    border-top: 1px solid var(--line);
  }
  .changed {
    background: var(--accent-tint);
    white-space: normal;
  }
  /* These wrap, since the end of a long value may be all that changes. */
  del,
  ins {
    display: block;
    width: max-content;
    max-width: 260px;
    white-space: pre-wrap;
  }
  del {
    color: var(--muted);
  }
  ins {
    font-weight: 600;
    text-decoration: none;
  }
  ins::before {
    content: "→ ";
  }
</style>
