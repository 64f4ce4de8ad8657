<script lang="ts">
  import { Reading } from "../../shared/reading.svelte";
  import { model } from "../model.svelte";
  import Empty from "../parts/Empty.svelte";
  import Group from "../parts/Group.svelte";
  import Page from "../parts/Page.svelte";
  import HistoryLine from "./HistoryLine.svelte";
  import { readTimeline, type Timeline } from "./pages";

  let pages = $state(1);
  const reading = new Reading<Timeline>();
  const { value: timeline, problem } = $derived(reading);

  $effect(() => {
    void model.revision;
    void reading.load(readTimeline(pages));
  });
</script>

<Page title="History" subtitle="What AI apps asked for, and what happened. It stays on this computer." {problem}>
  {#if timeline}
    {#each timeline.days as { day, items }, index (index)}
      <Group title={day}>
        {#each items as item (item.id)}<HistoryLine {item} />{/each}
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

<style>
  .earlier {
    justify-self: center;
  }
</style>
