<!-- @component Rows of a group that stay folded away until they are asked for. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "../../shared/Icon.svelte";

  const { title, children }: { title: string; children: Snippet } = $props();
</script>

<details>
  <summary class="small muted">{title} <Icon name="chevron" size={14} /></summary>
  {@render children()}
</details>

<style>
  summary {
    display: flex;
    align-items: center;
    justify-content: space-between;
    min-height: 36px;
    padding: 0 12px;
    outline-offset: -2px;
  }
  details > :global(:not(summary)) {
    border-top: 1px solid var(--line);
  }
</style>
