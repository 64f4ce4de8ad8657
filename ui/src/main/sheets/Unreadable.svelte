<!-- @component Those of these tables that can't be read, each with its cause. -->
<script lang="ts">
  import type { SheetView } from "../../bindings/SheetView";
  import { reveal } from "../../shared/reveal";
  import Notice from "../parts/Notice.svelte";

  const SHOWN_AT_FIRST = 3;

  const { tables }: { tables: SheetView[] } = $props();

  let unfolded = $state(false);
  const all = $derived(tables.filter(({ problem, hidden }) => problem !== null && !hidden));
  const shown = $derived(unfolded ? all : all.slice(0, SHOWN_AT_FIRST));

  function nameOf({ file, correction: { sheet } }: SheetView): string {
    return sheet ? `${reveal(sheet)} in ${file}` : file;
  }
</script>

{#if all.length > 1}
  <Notice
    tone="caution"
    title="{all.length} tables can't be read"
    points={shown.map((table) => `${nameOf(table)}: ${table.problem}`)}
  >
    {#if shown.length < all.length}<button onclick={() => (unfolded = true)}>Show all</button>{/if}
  </Notice>
{:else if all[0]}
  <Notice tone="caution" title="{nameOf(all[0])} can't be read" detail={all[0].problem ?? undefined} />
{/if}
