<!-- @component A column's type. The list lies unseen over a short label, since its examples would widen every column. -->
<script lang="ts">
  import type { Reading } from "../../bindings/Reading";
  import type { SheetColumn } from "../../bindings/SheetColumn";
  import Icon from "../../shared/Icon.svelte";
  import { reveal } from "../../shared/reveal";
  import { READINGS, typeOf, withExample } from "./words";

  interface Props {
    column: SheetColumn;
    /** Absent while Keylend works it out. */
    chosen: Reading | null;
    choose: (reading: Reading | null) => void;
  }
  const { column, chosen, choose }: Props = $props();
  const id = $props.id();

  const ALL = Object.keys(READINGS) as Reading[];
</script>

<div>
  <span {id}>{column.question ? "Text, for now" : typeOf(column)}</span>
  <i><Icon name="chevron" size={12} /></i>
  <select
    aria-label="Type of {reveal(column.name)}"
    aria-describedby={id}
    value={chosen ?? ""}
    onchange={({ currentTarget: { value } }) => choose(ALL.find((reading) => reading === value) ?? null)}
  >
    <option value="">Automatic</option>
    {#each ALL as reading (reading)}<option value={reading}>{withExample(reading)}</option>{/each}
  </select>
</div>

<style>
  div {
    display: flex;
    align-items: center;
    gap: 4px;
    position: relative;
    min-height: 32px;
    padding: 0 6px;
    border-radius: 6px;
    color: var(--accent);
    font-weight: 500;
  }
  div:hover {
    background: var(--hover);
  }
  div:has(:focus-visible) {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
  i {
    rotate: 90deg;
  }
  select {
    position: absolute;
    inset: 0;
    width: 100%;
    max-width: none;
    color: var(--text);
    opacity: 0;
  }
</style>
