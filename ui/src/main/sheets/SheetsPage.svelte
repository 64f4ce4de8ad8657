<!-- @component Checking and correcting how a spreadsheet is read, a table at a time. -->
<script lang="ts">
  import { onMount, untrack } from "svelte";
  import type { SourceView } from "../../bindings/SourceView";
  import { model, type Route } from "../model.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import Meter from "./Meter.svelte";
  import { keyOf, Review } from "./review.svelte";
  import TablePanel from "./TablePanel.svelte";
  import TablePicker from "./TablePicker.svelte";
  import Unreadable from "./Unreadable.svelte";
  import { questionsOf } from "./words";

  /** `next` are the others that were added with it. */
  const { source, next, back }: { source: SourceView; next: string[]; back?: Route } = $props();

  const review = new Review(untrack(() => source.name));
  onMount(() => review.watch());

  let chosen: string | null = $state(null);
  const tables = $derived(review.tables ?? []);
  const asking = $derived(tables.filter((table) => questionsOf(table).length > 0));
  const table = $derived(
    tables.find((table) => keyOf(table) === chosen) ??
      asking[0] ??
      tables.find(({ hidden, problem }) => !hidden && !problem) ??
      tables[0],
  );
  // Answering a table's last question must not turn the page.
  $effect(() => {
    if (table) chosen = keyOf(table);
  });
  const otherAsking = $derived(asking.filter((other) => other !== table));
  const following = $derived(next.flatMap((name) => model.database(name) ?? []));

  function leave(): void {
    const [name, ...rest] = following.map(({ name }) => name);
    if (name !== undefined) model.go({ page: "sheets", name, next: rest, back });
    else model.go(back ?? { page: "database", name: source.name });
  }
</script>

<Page
  title="Check {source.title}"
  subtitle="Is it read correctly? What you change here never touches your {source.spreadsheet === 'folder'
    ? 'files'
    : 'file'}."
  problem={review.problem}
  newsInFooter
>
  {#if review.wasStopped}
    <Notice tone="neutral" title="You cancelled, and nothing was changed">
      {#if !review.tables}<button onclick={() => review.load()}>Read it again</button>{/if}
    </Notice>
  {/if}
  <Unreadable {tables} />
  {#if table}
    {#if tables.length > 1}<TablePicker {tables} {table} choose={(other) => (chosen = keyOf(other))} />{/if}
    {#if questionsOf(table).length === 0 && otherAsking[0]}
      {const other = $derived(otherAsking[0])}
      <Notice
        tone="caution"
        title={otherAsking.length === 1
          ? "Another table has a question"
          : `${otherAsking.length} tables have questions`}
      >
        <button onclick={() => (chosen = keyOf(other))}>Next question</button>
      </Notice>
    {/if}
    {#key `${review.setbacks} ${keyOf(table)}`}<TablePanel {table} {review} />{/key}
  {:else if review.tables}
    <Notice tone="neutral" title="It has no tables now" detail="Spreadsheets that are saved here will be read." />
  {/if}

  {#snippet footer()}
    {#if review.jobs.headway}
      <Meter headway={review.jobs.headway} />
      <button onclick={() => review.jobs.stop()}>Cancel</button>
    {:else}
      <span class="leading small muted" role="status">
        {#if review.unsaved > 0}
          Saving…
        {:else if model.news}
          <strong>{model.news.title}.</strong> {model.news.detail}
        {:else}
          Changes apply at once.
        {/if}
      </span>
    {/if}
    <button class="primary" disabled={review.unsaved > 0} onclick={leave}>
      {following[0] ? `Next: ${following[0].title}` : "Done"}
    </button>
  {/snippet}
</Page>

<style>
  span {
    flex: 1;
  }
  strong {
    color: var(--accent);
  }
</style>
