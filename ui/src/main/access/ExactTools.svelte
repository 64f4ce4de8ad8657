<script lang="ts">
  import { counted } from "../../shared/words";
  import Fold from "../parts/Fold.svelte";

  const { tools }: { tools: string[] } = $props();
</script>

<Fold title="Exactly what it can use: {counted(tools.length, 'tool')}">
  <ul class="code selectable" aria-label="Tools">
    {#each [...tools].sort() as tool (tool)}<li>{tool}</li>{/each}
  </ul>
</Fold>

<style>
  ul {
    columns: 160px;
    padding: 10px 12px;
    background: var(--well);
  }
</style>
