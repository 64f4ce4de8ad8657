<script lang="ts">
  import type { Snippet } from "svelte";

  const { title, children }: { title?: string; children: Snippet } = $props();
  const id = $props.id();
</script>

<div role="group" aria-labelledby={title && id}>
  {#if title}<h2 {id} class="small">{title}</h2>{/if}
  <div class="card">{@render children()}</div>
</div>

<style>
  h2 {
    padding: 0 2px 6px;
  }
  h2::first-letter {
    text-transform: uppercase;
  }
  .card {
    overflow: hidden;
  }
  .card > :global(* + *) {
    border-top: 1px solid var(--line);
  }
</style>
