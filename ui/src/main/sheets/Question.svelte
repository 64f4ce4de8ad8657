<!-- @component The first column of a table that could be read in two ways. One at a time keeps its rows in view. -->
<script lang="ts">
  import type { Reading } from "../../bindings/Reading";
  import type { SheetColumn } from "../../bindings/SheetColumn";
  import { reveal } from "../../shared/reveal";
  import Glyph from "../parts/Glyph.svelte";
  import { withExample } from "./words";

  interface Props {
    column: SheetColumn;
    /** How many more come after it. */
    more: number;
    answer: (reading: Reading) => void;
  }
  const { column, more, answer }: Props = $props();
  const id = $props.id();

  /** The next question's button is in the same place, and a double click must not press that too. */
  const once = (reading: Reading) => (event: MouseEvent) => event.detail <= 1 && answer(reading);
</script>

<div class="question" role="group" aria-labelledby={id}>
  <Glyph icon="alert" tone="caution" />
  <div class="words">
    <strong {id} aria-live="polite">
      How should “<bdi>{reveal(column.name)}</bdi>” be read?
      {#if more > 0}<span class="small muted">{more} more to answer</span>{/if}
    </strong>
    <p class="small">{column.question} Until you choose, AI apps can't sort it or add it up.</p>
  </div>
  <div class="answers">
    {#each column.answers as reading, index (index)}
      <button onclick={once(reading)}>{withExample(reading)}</button>
    {/each}
    <button onclick={once("text")}>Keep as text</button>
  </div>
</div>

<style>
  .question {
    display: flex;
    flex-wrap: wrap;
    gap: 8px 12px;
    padding: 12px;
    border: 1px solid transparent;
    border-radius: 10px;
    background: var(--caution-tint);
  }
  .words {
    display: grid;
    flex: 1;
    gap: 2px;
  }
  span {
    margin-left: 6px;
    font-weight: 400;
  }
  .answers {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
    width: 100%;
  }
  button {
    padding: 0 8px;
  }
</style>
