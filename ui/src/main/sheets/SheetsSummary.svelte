<!-- @component On a spreadsheet's own page: what needs the owner, and the way to its tables. -->
<script lang="ts">
  import { onMount, untrack } from "svelte";
  import type { SourceView } from "../../bindings/SourceView";
  import { reveal } from "../../shared/reveal";
  import { counted, listed } from "../../shared/words";
  import { model } from "../model.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Row from "../parts/Row.svelte";
  import Meter from "./Meter.svelte";
  import { Review } from "./review.svelte";
  import Unreadable from "./Unreadable.svelte";
  import { isWorkbook, questionsOf } from "./words";

  const MOST_NAMED = 4;

  const { source }: { source: SourceView } = $props();

  const review = new Review(untrack(() => source.name));
  onMount(() => review.watch());

  const tables = $derived(review.tables ?? []);
  /** A folder's files often share one question. */
  const unclear = $derived([...new Set(tables.flatMap(questionsOf).map(({ name }) => `“${reveal(name)}”`))]);
  const title = $derived.by(() => {
    const hidden = tables.filter((table) => table.hidden).length;
    return review.tables ? counted(tables.length, "table") + (hidden > 0 ? `, ${hidden} hidden` : "") : "Tables";
  });
  const changes = $derived.by(() => {
    if (isWorkbook(source)) return "Keylend never changes a workbook, since that could lose its formatting.";
    if (source.spreadsheet === "file") return "AI apps see it as it was last saved.";
    return "Files that are saved here later are read too. Workbooks are read-only.";
  });

  const open = (): void => model.go({ page: "sheets", name: source.name, next: [] });
</script>

{#if review.problem}<ProblemNotice problem={review.problem} retry={() => review.load()} />{/if}
{#if unclear.length > 0}
  <Notice
    tone="caution"
    title="How should {unclear.length > MOST_NAMED ? counted(unclear.length, 'column') : listed(unclear)} be read?"
    detail="Until you say, AI apps can't sort or add up what is there."
  >
    <button class="primary" onclick={open}>Answer</button>
  </Notice>
{/if}
<Unreadable {tables} />

<Group>
  <Row {title} detail={changes}><button onclick={open}>Check tables</button></Row>
  {#if review.jobs.headway}
    <div><Meter headway={review.jobs.headway} /><button onclick={() => review.jobs.stop()}>Cancel</button></div>
  {/if}
</Group>

<style>
  div {
    display: flex;
    align-items: center;
    gap: 12px;
    padding: 8px 12px;
  }
</style>
