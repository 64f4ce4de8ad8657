<!-- @component An entity's records, newest first, kept current as AI apps write. -->
<script lang="ts">
  import type { EntityView } from "../../bindings/EntityView";
  import { watchLatest } from "../../shared/latest.svelte";
  import OutsideText from "../../shared/OutsideText.svelte";
  import { capitalised } from "../../shared/words";
  import { model } from "../model.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import { readRecords, type Browsing } from "./browsing.svelte";

  /** The rest are on the record's own page. */
  const MOST_COLUMNS = 12;

  interface Props {
    name: string;
    entity: string;
    versions: EntityView[];
    browsing: Browsing;
  }
  const { name, entity, versions, browsing }: Props = $props();

  /** Records of every version are listed together. */
  const states = $derived.by(() => {
    const all = versions.flatMap(({ states }) => states);
    const count = (name: string): number => all.reduce((sum, one) => sum + (one.name === name ? one.records : 0), 0);
    const distinct = all.filter(({ name }, index) => all.findIndex((one) => one.name === name) === index);
    return distinct.map(({ name, title }) => ({ name, title, records: count(name) }));
  });
  const total = $derived(states.reduce((sum, { records }) => sum + records, 0));
  const state = $derived(states.some(({ name }) => name === browsing.state) ? browsing.state : null);

  const reading = watchLatest(() => {
    void model.revision;
    const [filter, pages] = [{ entity, state, search: browsing.search, before: null }, browsing.pages];
    return () => readRecords(name, filter, pages);
  });

  function open(recordId: string): void {
    browsing.visited = recordId;
    model.go({ page: "record", name, entity, recordId, browsing });
  }

  function resume(button: HTMLElement, id: string): void {
    if (browsing.visited !== id) return;
    browsing.visited = null;
    button.focus();
  }
</script>

<div class="filters">
  <input
    type="text"
    aria-label="Search records"
    placeholder="Search records"
    spellcheck="false"
    bind:value={() => browsing.search, (search) => browsing.narrow(state, search)}
  />
  <select aria-label="State" bind:value={() => state, (chosen) => browsing.narrow(chosen, browsing.search)}>
    <option value={null}>Any state ({total.toLocaleString("en")})</option>
    {#each states as { name, title, records } (name)}
      <option value={name}>{capitalised(title)} ({records.toLocaleString("en")})</option>
    {/each}
  </select>
</div>

{#if reading.problem}<ProblemNotice problem={reading.problem} />{/if}
{#if reading.value?.records.length}
  {const { columns, records, next } = $derived(reading.value)}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard has to be able to scroll it) -->
  <div class="card" role="group" aria-label="Records, newest first" tabindex="0">
    <table class="small">
      <thead>
        <tr>
          {#each ["Record", "State", ...columns.slice(0, MOST_COLUMNS)] as column, index (index)}
            <th scope="col">{capitalised(column)}</th>
          {/each}
        </tr>
      </thead>
      <tbody>
        {#each records as { id, title, state, cells } (id)}
          <tr>
            <th scope="row">
              <button class="quiet" aria-label="Open {title}" onclick={() => open(id)} {@attach (it) => resume(it, id)}>
                <span><OutsideText text={title} /></span>
              </button>
            </th>
            <td><span>{capitalised(state)}</span></td>
            {#each cells.slice(0, MOST_COLUMNS) as cell, index (index)}
              <td><span><OutsideText text={cell ?? ""} /></span></td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
  {#if next !== null}<button class="more" onclick={() => (browsing.pages += 1)}>Show more</button>{/if}
{:else if reading.value}
  <p class="muted" role="status">
    {total > 0 ? "No record matches." : "No records yet. They appear here as an AI app creates them."}
  </p>
{/if}

<style>
  .filters {
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
  }
  input {
    flex: 1;
  }
  /* A scroll bar lies over the bottom edge, and would take clicks that are meant for the last record. */
  .card {
    padding-bottom: 12px;
    overflow-x: auto;
  }
  table {
    min-width: 100%;
    border-spacing: 0;
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    padding: 0 12px;
    text-align: left;
    white-space: nowrap;
  }
  thead th {
    padding-block: 6px;
    color: var(--muted);
    font-weight: 500;
  }
  tbody tr > * {
    border-top: 1px solid var(--line);
  }
  tbody th {
    padding: 0 3px;
  }
  tbody button {
    outline-offset: -2px;
  }
  span {
    display: block;
    max-width: 200px;
    overflow: hidden;
    text-overflow: ellipsis;
  }
  .more {
    justify-self: center;
  }
  p {
    padding: 32px 0;
    text-align: center;
  }
</style>
