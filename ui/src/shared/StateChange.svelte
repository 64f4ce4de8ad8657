<!-- @component A record's state, and the one that it left if it has moved. -->
<script lang="ts">
  import OutsideText from "./OutsideText.svelte";
  import { capitalised } from "./words";

  const { from = null, to }: { from?: string | null; to: string } = $props();
</script>

<span class="states">
  {#if from !== null && from !== to}
    <span class="tag"><OutsideText text={capitalised(from)} /></span>
    <span class="muted" role="img" aria-label="to">→</span>
  {/if}
  <span class="tag now"><OutsideText text={capitalised(to)} /></span>
</span>

<style>
  .states {
    display: inline-flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 2px 6px;
  }
  .tag {
    overflow: hidden;
    background: var(--selected);
    line-height: 20px;
  }
  .now {
    background: var(--accent-tint);
    color: var(--accent);
    font-weight: 600;
  }
</style>
