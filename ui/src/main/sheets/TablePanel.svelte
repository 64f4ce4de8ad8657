<!-- @component One table: its questions, its first rows, and all that can be corrected. -->
<script lang="ts">
  import type { Reading } from "../../bindings/Reading";
  import type { SheetView } from "../../bindings/SheetView";
  import { reveal } from "../../shared/reveal";
  import { counted } from "../../shared/words";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import Grid from "./Grid.svelte";
  import HeadingsDialog from "./HeadingsDialog.svelte";
  import Question from "./Question.svelte";
  import type { Review } from "./review.svelte";
  import { questionsOf } from "./words";

  const { table, review }: { table: SheetView; review: Review } = $props();

  const { correction, hidden, problem, headerRow, notes } = $derived(table);
  const questions = $derived(questionsOf(table));
  let choosingHeadings = $state(false);
  let showSwitch: HTMLElement | undefined = $state();

  const facts = $derived.by(() => {
    if (hidden)
      return table.hiddenInWorkbook ? "Hidden in the workbook, so hidden from AI apps" : "Hidden from AI apps";
    return problem ?? `${counted(table.rows, "row")}, ${counted(table.columns.length, "column")}`;
  });

  async function answer(name: string, reading: Reading): Promise<void> {
    await review.correctColumns(table, [name], { reading });
    // The button that had the keyboard has gone.
    if (document.activeElement === document.body) showSwitch?.focus({ preventScroll: true });
  }
</script>

{#if questions[0]}
  {const column = $derived(questions[0])}
  <Question {column} more={questions.length - 1} answer={(reading) => answer(column.name, reading)} />
{/if}

<Group>
  <Row compact title={reveal(table.table)} detail={facts}>
    {#if table.readOnly}
      <span class="tag" title="Keylend never changes a workbook, since that could lose its formatting.">Read-only</span>
    {/if}
    <label class="small">
      Show to AI apps
      <input
        type="checkbox"
        role="switch"
        checked={!hidden}
        bind:this={showSwitch}
        onchange={({ currentTarget: { checked } }) => review.correct(table, () => ({ hidden: !checked }))}
      />
    </label>
  </Row>
  {#if table.columns.length > 0}<Grid {table} {review} />{/if}
  {#if table.topRows.length > 0}
    <Row compact title={problem ? "Headings" : headerRow > 0 ? `Headings are in row ${headerRow}` : "No headings"}>
      <button class="quiet" aria-label="Change the headings" onclick={() => (choosingHeadings = true)}>Change…</button>
    </Row>
  {/if}
  {#if notes.length > 0 || correction.keepsEveryRow}
    <Row
      title={correction.keepsEveryRow ? "Totals and notes count as rows" : "Some rows are not plain data"}
      detail={[...notes, ...(correction.keepsEveryRow ? ["A total may be added up twice."] : [])].join("\n")}
    >
      <label class="small">
        Keep every row
        <input
          type="checkbox"
          role="switch"
          checked={correction.keepsEveryRow}
          onchange={({ currentTarget: { checked } }) => review.correct(table, () => ({ keepsEveryRow: checked }))}
        />
      </label>
    </Row>
  {/if}
  {#each table.columns.filter(({ note, hidden }) => note && !hidden) as { name, note } (name)}
    <Row title="In “{reveal(name)}”" detail={note ?? undefined} />
  {/each}
</Group>

{#if choosingHeadings}
  <HeadingsDialog
    {table}
    choose={(headerRow) => review.correct(table, () => ({ headerRow }))}
    close={() => (choosingHeadings = false)}
  />
{/if}

<style>
  label {
    display: flex;
    align-items: center;
    gap: 8px;
    min-height: 32px;
  }
  .tag {
    background: var(--selected);
  }
  .quiet {
    margin: -2px -8px -2px 0;
  }
</style>
