<script lang="ts">
  import type { Sample } from "../bindings/Sample";
  import OutsideText from "../shared/OutsideText.svelte";

  const { sample }: { sample: Sample } = $props();
</script>

<figure>
  <figcaption class="small muted">{sample.caption}</figcaption>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard has to be able to scroll it) -->
  <div class="card selectable" role="group" aria-label={sample.caption} tabindex="0">
    <table>
      <thead>
        <tr>
          {#each sample.columns as column, index (index)}<th scope="col"><OutsideText text={column} /></th>{/each}
        </tr>
      </thead>
      <tbody>
        {#each sample.rows as row, index (index)}
          <tr>
            {#each row as cell, column (column)}
              <td>
                {#if cell === null}<i class="muted">empty</i>{:else}<OutsideText text={cell} />{/if}
              </td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
</figure>

<style>
  figcaption {
    margin-bottom: 6px;
  }
  div {
    overflow-x: auto;
    border-radius: 8px;
  }
  table {
    min-width: 100%;
    border-collapse: collapse;
    font-size: 12px;
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    padding: 3px 0 3px 10px;
    text-align: left;
    white-space: pre;
    /* Stacked accents could otherwise draw over the question. */
    overflow: hidden;
  }
  tr > :last-child {
    padding-right: 10px;
  }
  th {
    color: var(--muted);
    font-weight: 500;
  }
  td {
    border-top: 1px solid var(--line);
  }
</style>
