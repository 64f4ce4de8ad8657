<!-- @component The first rows of one table, and the way to the rest. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { Sample } from "../bindings/Sample";
  import { takeFocus } from "../shared/focus";
  import Icon from "../shared/Icon.svelte";
  import RowTable from "./RowTable.svelte";

  interface Props {
    sample: Sample;
    /** It starts as a caption alone. */
    folded: boolean;
    /** The person has just come back from its rows. */
    returned: boolean;
    showAll?: () => void;
  }
  const { sample, folded, returned, showAll }: Props = $props();

  let open = $state(untrack(() => !folded));
  const label = $derived(sample.listed > 1 ? `Show all ${sample.listed.toLocaleString("en")}` : "Show larger");

  function resume(button: HTMLElement): void {
    takeFocus(button);
    button.scrollIntoView({ block: "nearest" });
  }
</script>

<figure>
  <figcaption class="small muted">
    {#if folded && sample.rows.length > 0}
      <button class="quiet fold" aria-expanded={open} onclick={() => (open = !open)}>
        {sample.caption}<Icon name="chevron" size={14} />
      </button>
    {:else}
      <span>{sample.caption}</span>
    {/if}
    {#if showAll && sample.listed > 0}
      <button class="quiet all" aria-label="{label}: {sample.caption}" onclick={showAll} {@attach returned && resume}>
        {label}
      </button>
    {/if}
  </figcaption>
  {#if open && sample.rows.length > 0}<RowTable {sample} label={sample.caption} />{/if}
</figure>

<style>
  figure {
    margin-top: -8px;
  }
  figcaption {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 8px;
    min-height: 32px;
  }
  button {
    outline-offset: -2px;
  }
  button.fold {
    flex: initial;
    margin-left: -9px;
    color: inherit;
    font-weight: inherit;
    text-align: left;
  }
  [aria-expanded="true"] > :global(svg) {
    rotate: 90deg;
  }
  .all {
    margin-right: -9px;
  }
</style>
