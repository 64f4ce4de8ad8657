<script lang="ts">
  import { onMount } from "svelte";
  import type { HistoryItem } from "../../bindings/HistoryItem";
  import { Reading } from "../../shared/reading.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Empty from "../parts/Empty.svelte";
  import Group from "../parts/Group.svelte";
  import Page from "../parts/Page.svelte";
  import HistoryLine from "./HistoryLine.svelte";
  import { readTimeline, type Timeline } from "./pages";
  import UndoDialog from "./UndoDialog.svelte";

  let pages = $state(1);
  const reading = new Reading<Timeline>();
  const { value: timeline, problem } = $derived(reading);
  let undoing: HistoryItem | null = $state.raw(null);

  const load = (): Promise<void> => reading.load(readTimeline(pages));
  $effect(() => {
    void model.revision;
    void load();
  });

  // This may wait on a server, so History is shown first and read again after.
  onMount(() => void owner.settleChanges().then(load, load));
</script>

<Page title="History" subtitle="What AI apps asked for, and what happened. It stays on this computer." {problem}>
  {#if timeline}
    {#each timeline.days as { day, items }, index (index)}
      <Group title={day}>
        {#each items as item (item.id)}<HistoryLine {item} undo={() => (undoing = item)} />{/each}
      </Group>
    {:else}
      <Empty
        icon="clock"
        title="Nothing has happened yet"
        detail="Each thing an AI app reads or changes will be listed here."
      >
        <button class="primary" onclick={() => model.go({ page: "apps" })}>Connect an AI app</button>
      </Empty>
    {/each}
    {#if timeline.more}<button class="earlier" onclick={() => (pages += 1)}>Show earlier</button>{/if}
  {/if}
</Page>

{#if undoing}<UndoDialog item={undoing} done={load} close={() => (undoing = null)} />{/if}

<style>
  .earlier {
    justify-self: center;
  }
</style>
