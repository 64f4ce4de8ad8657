<script lang="ts">
  import { onMount } from "svelte";
  import type { HistoryItem } from "../../bindings/HistoryItem";
  import { watchLatest } from "../../shared/latest.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Empty from "../parts/Empty.svelte";
  import Group from "../parts/Group.svelte";
  import Page from "../parts/Page.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Progress from "../parts/Progress.svelte";
  import { today } from "../today.svelte";
  import AllowDialog from "./AllowDialog.svelte";
  import ExportDialog from "./ExportDialog.svelte";
  import Filters from "./Filters.svelte";
  import HistoryLine from "./HistoryLine.svelte";
  import { isNarrowed, readTimeline, type Timeline } from "./pages";
  import Run from "./Run.svelte";
  import { Sifting } from "./sifting.svelte";
  import UndoDialog from "./UndoDialog.svelte";

  const sifting = new Sifting(model.route.page === "history" ? (model.route.tokenId ?? null) : null);
  const { filter } = $derived(sifting);
  /** Another filter starts from its first page again. */
  let pages = $derived.by(() => {
    void filter;
    return 1;
  });
  let tries = $state(0);
  /** An hour's access runs out without anything being written. */
  const extras = $derived(model.overview.accesses.flatMap((access) => access.extras).length);

  const reading = watchLatest<Timeline>(() => {
    void [model.revision, tries, extras, today.start];
    const asked = [filter, pages] as const;
    return () => readTimeline(...asked);
  });
  const { value: timeline, problem } = $derived(reading);
  const isBlank = $derived(timeline?.days.length === 0 && !isNarrowed(timeline.filter));
  const searching = $derived(timeline !== null && timeline.filter !== filter && reading.busy);

  let filters: Filters | undefined = $state();
  let asking: { question: "undo" | "allow"; item: HistoryItem } | null = $state.raw(null);
  let exporting = $state(false);

  const again = (): void => void (tries += 1);

  /** For a dialog, which stays up until its result is on the page. */
  async function load(): Promise<void> {
    await reading.load(readTimeline(filter, pages));
    // Whatever changed meanwhile found the reading busy.
    again();
  }

  onMount(() => {
    // This may wait on a server, so History is shown first and read again after.
    void owner.settleChanges().then(again, again);
    // It only makes the first search quick. That search does the same work, and reports what is wrong.
    owner.tendHistory().catch(() => {});
  });

  function showEverything(): void {
    sifting.clear();
    filters?.focus();
  }
</script>

<Page title="History" subtitle="What AI apps asked for, and what happened.">
  {#snippet aside()}
    {#if timeline && !isBlank}
      <button disabled={timeline.days.length === 0} onclick={() => (exporting = true)}>Export…</button>
    {/if}
  {/snippet}

  {#if timeline && !isBlank}<Filters bind:this={filters} {sifting} {searching} />{/if}
  {#if problem}
    <ProblemNotice {problem} retry={again} />
  {:else if !timeline}
    <div class="middle soon"><Progress label="Opening History…" /></div>
  {/if}

  <!-- Lines that were read for another filter would pass for the answer to this one. -->
  {#if timeline && !(problem && timeline.filter !== filter)}
    {#each timeline.days as { day, lines }, index (index)}
      <Group title={day}>
        {#each lines as { item, run, key } (key)}
          {#if run}
            <Run newest={item} {run} filter={timeline.filter} />
          {:else}
            <HistoryLine {item} ask={(question) => (asking = { question, item })} />
          {/if}
        {/each}
      </Group>
    {:else}
      {#if isBlank}
        <Empty
          icon="clock"
          title="Nothing has happened yet"
          detail="Each thing an AI app reads or changes will be listed here."
        >
          <button class="primary" onclick={() => model.go({ page: "apps" })}>Connect an AI app</button>
        </Empty>
      {:else}
        <div role="status">
          <Empty icon="clock" title="Nothing matches" detail="Try fewer words, or fewer filters.">
            <button onclick={showEverything}>Show everything</button>
          </Empty>
        </div>
      {/if}
    {/each}
    {#if timeline.more}
      <button class="middle" aria-disabled={timeline.pages < pages} onclick={() => (pages = timeline.pages + 1)}>
        Show earlier
      </button>
    {/if}
    <p class="middle small muted">
      History stays on this computer for a year. Beyond the newest million lines, only changes and decisions are kept.
    </p>
  {/if}
</Page>

{#if asking?.question === "undo"}
  <UndoDialog item={asking.item} done={load} close={() => (asking = null)} />
{:else if asking?.item.offer}
  <AllowDialog line={asking.item.id} offer={asking.item.offer} done={load} close={() => (asking = null)} />
{/if}
{#if exporting}<ExportDialog {filter} close={() => (exporting = false)} />{/if}

<style>
  .middle {
    justify-self: center;
    max-width: 420px;
    text-align: center;
  }
</style>
