<!-- @component Reads in a row, as one line that unfolds. -->
<script lang="ts">
  import type { HistoryFilter } from "../../bindings/HistoryFilter";
  import type { HistoryItem } from "../../bindings/HistoryItem";
  import type { ReadRun } from "../../bindings/ReadRun";
  import Icon from "../../shared/Icon.svelte";
  import { watchLatest } from "../../shared/latest.svelte";
  import { owner } from "../commands";
  import { timeOf } from "../dates";
  import Glyph from "../parts/Glyph.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Progress from "../parts/Progress.svelte";
  import HistoryLine from "./HistoryLine.svelte";
  import { PAGE_SIZE } from "./pages";

  const { newest, run, filter }: { newest: HistoryItem; run: ReadRun; filter: HistoryFilter } = $props();

  let open = $state(false);
  let pages = $state(1);
  let tries = $state(0);
  const before = $derived(newest.id + 1);
  const wanted = $derived(Math.min(run.count, pages * PAGE_SIZE));
  const reading = watchLatest<HistoryItem[]>(() => {
    void tries;
    const asked = [filter, before, wanted] as const;
    return open ? () => owner.history(...asked) : null;
  });
  const span = $derived([...new Set([timeOf(run.since), timeOf(newest.at)])].join(" – "));
</script>

<details class="run" bind:open>
  <summary>
    <Glyph icon="book" tone="neutral" />
    <span class="sentence">{run.sentence}</span>
    <time class="small muted" datetime={newest.at}>{span}</time>
    <Icon name="chevron" size={14} />
  </summary>
  {#if open}
    <div class="reads">
      {#each reading.value ?? [] as item (item.id)}<HistoryLine {item} />{/each}
      {#if reading.problem}
        <ProblemNotice problem={reading.problem} retry={() => (tries += 1)} />
      {:else if !reading.value}
        <p class="soon"><Progress label="Loading…" /></p>
      {:else if wanted < run.count}
        <p><button class="quiet" onclick={() => (pages += 1)}>Show more of these</button></p>
      {/if}
    </div>
  {/if}
</details>

<style>
  summary {
    display: flex;
    align-items: center;
    gap: 2px 10px;
    padding: 10px 12px;
    outline-offset: -2px;
  }
  summary:hover {
    background: var(--hover);
  }
  .sentence {
    flex: 1;
  }
  time {
    font-variant-numeric: tabular-nums;
    white-space: nowrap;
  }
  .reads {
    padding-left: 30px;
  }
  .reads > :global(*) {
    border-top: 1px solid var(--line);
  }
  p {
    padding: 4px;
  }
  @media (width < 600px) {
    summary {
      flex-wrap: wrap;
      justify-content: end;
    }
    .sentence {
      flex-basis: calc(100% - 30px);
    }
    .reads {
      padding-left: 8px;
    }
  }
</style>
