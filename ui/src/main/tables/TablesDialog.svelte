<!-- @component Ticking what one access sees of a database. A dialog, so that a long list doesn't bury the form. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { SvelteMap } from "svelte/reactivity";
  import type { SourceView } from "../../bindings/SourceView";
  import type { TableOutline } from "../../bindings/TableOutline";
  import { Reading } from "../../shared/reading.svelte";
  import { counted } from "../../shared/words";
  import { owner } from "../commands";
  import type { Draft } from "../connect/draft.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import Progress from "../parts/Progress.svelte";
  import Row from "../parts/Row.svelte";
  import TableRow from "./TableRow.svelte";
  import { offers, type Columns } from "./ticks";

  const SEARCH_FROM = 10;
  const SHOWN_AT_FIRST = 100;

  const { source, draft, close }: { source: SourceView; draft: Draft; close: () => void } = $props();

  const name = untrack(() => source.name);
  const before = untrack(() => draft.shown.get(name));
  const ticks = new SvelteMap<string, Columns>(Object.entries(before ?? {}));
  /** The columns that unticked tables had, so that ticking one again does not show more than it did. */
  const setAside = new SvelteMap<string, Columns>();
  let everything = $state(before === undefined);
  let search = $state("");
  let unfolded = $state(false);

  const reading = new Reading<TableOutline[]>();
  const load = (): void => void reading.load(owner.tables(name));
  load();

  const tables = $derived.by(() => {
    const all = offers(reading.value ?? [], Object.keys(before ?? {}));
    // By the ticks that it opened with, so that no row moves under the pointer.
    const rank = ({ name }: { name: string }): number => (before && Object.hasOwn(before, name) ? 0 : 1);
    return all.sort((a, b) => rank(a) - rank(b));
  });
  const words = $derived(search.toLowerCase().split(/\s+/).filter(Boolean));
  const found = $derived(tables.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word))));
  const drawn = $derived(unfolded ? found : found.slice(0, SHOWN_AT_FIRST));

  function set(table: string, columns: Columns | undefined): void {
    if (columns !== undefined) ticks.set(table, ticks.has(table) ? columns : (setAside.get(table) ?? null));
    else if (ticks.has(table)) {
      setAside.set(table, ticks.get(table) ?? null);
      ticks.delete(table);
    }
  }

  function tickFound(ticked: boolean): void {
    for (const { name } of found) if (ticks.has(name) !== ticked) set(name, ticked ? null : undefined);
  }

  function keep(): void {
    if (everything) draft.shown.delete(name);
    else draft.shown.set(name, Object.fromEntries(ticks));
    close();
  }
</script>

<Dialog
  title="Tables of {source.title}"
  detail="{draft.name.trim() || 'The AI app'} can't see, read or ask about a table or column that is hidden."
  submit={keep}
  {close}
>
  <Group>
    <Row label compact title="All tables" detail="Including any made later">
      {#snippet leading()}<input type="radio" name="extent" value={true} bind:group={everything} />{/snippet}
    </Row>
    <Row label compact title="Only ticked tables" detail="The rest are hidden, like any made later">
      {#snippet leading()}<input type="radio" name="extent" value={false} bind:group={everything} />{/snippet}
    </Row>
  </Group>

  {#if !everything}
    {#if reading.problem && !reading.busy}
      <Notice
        tone="caution"
        urgent
        title="Its tables couldn't be listed. Your ticks are kept."
        detail={reading.problem.message}
      >
        <button type="button" onclick={load}>Try again</button>
      </Notice>
    {/if}
    {#if tables.length > 0}
      <div class="tools small">
        {#if tables.length >= SEARCH_FROM}
          <input
            type="text"
            aria-label="Search tables"
            placeholder="Search {counted(tables.length, 'table')}"
            spellcheck="false"
            bind:value={search}
            onkeydown={(event) => event.key === "Enter" && event.preventDefault()}
          />
        {/if}
        <button type="button" class="quiet" onclick={() => tickFound(true)}>
          Tick all{words.length > 0 ? " found" : ""}
        </button>
        <button type="button" class="quiet" onclick={() => tickFound(false)}>
          Untick all{words.length > 0 ? " found" : ""}
        </button>
      </div>
    {/if}
    {#if found.length > 0}
      <Group>
        {#each drawn as table (table.name)}
          <TableRow
            {table}
            columns={ticks.get(table.name)}
            isListed={reading.value !== null}
            set={(columns) => set(table.name, columns)}
          />
        {/each}
        {#if drawn.length < found.length}
          <div class="rest">
            <button type="button" class="quiet" onclick={() => (unfolded = true)}>
              Show all {found.length.toLocaleString("en")}
            </button>
          </div>
        {/if}
      </Group>
    {:else if reading.value}
      <p class="small muted">{tables.length > 0 ? "No table matches." : "It has no tables yet."}</p>
    {/if}
  {/if}

  {#snippet leading()}
    {#if !everything && reading.busy}
      <Progress label="Listing its tables…" />
    {:else if !everything}
      {const views = $derived(tables.filter(({ name, outline }) => outline?.isView && ticks.has(name)).length)}
      <span class="small muted" role="status">
        {counted(ticks.size, "table")} ticked{views > 0 ? `, including ${counted(views, "view")}` : ""}
      </span>
    {/if}
  {/snippet}
  {#snippet buttons()}<button class="primary">Done</button>{/snippet}
</Dialog>

<style>
  .tools {
    display: flex;
    flex-wrap: wrap;
    justify-content: end;
    gap: 4px;
    margin-bottom: -4px;
  }
  .tools input {
    flex: 1;
  }
  .rest {
    padding: 2px 4px;
  }
</style>
