<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    title: string;
    detail?: string;
    /** Puts the detail beside the title rather than under it. */
    compact?: boolean;
    /** Makes the whole row the label of the control in it. */
    label?: boolean;
    leading?: Snippet;
    children?: Snippet;
  }
  const { title, detail, compact = false, label = false, leading, children }: Props = $props();
</script>

<svelte:element this={label ? "label" : "div"} class={["row", { compact }]}>
  {@render leading?.()}
  <span class="words">
    <span class="title">{title}</span>
    {#if detail}<span class="detail small muted">{detail}</span>{/if}
  </span>
  {#if children}<span class="controls">{@render children()}</span>{/if}
</svelte:element>

<style>
  .row {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 12px;
    min-height: 50px;
    padding: 6px 12px;
  }
  .compact {
    min-height: 36px;
    padding-block: 4px;
  }
  label:hover {
    background: var(--hover);
  }
  .words {
    display: grid;
    flex: 1 1 140px;
  }
  .title {
    font-weight: 500;
  }
  .detail {
    white-space: pre-line;
  }
  .compact .words {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    column-gap: 8px;
  }
  .controls {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: end;
    gap: 8px;
  }
</style>
