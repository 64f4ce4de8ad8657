<!-- @component One tool. Opening it shows all that the server says of it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { ServerTool } from "../../bindings/ServerTool";
  import Icon from "../../shared/Icon.svelte";
  import OutsideText from "../../shared/OutsideText.svelte";

  const { tool, children }: { tool: ServerTool; children: Snippet } = $props();

  let open = $state(false);
  const description = $derived(tool.description.trim() || "The server doesn't describe it.");
</script>

<div class="tool">
  <details bind:open>
    <summary>
      <span class="name">
        <strong><OutsideText text={tool.title ?? tool.name} /></strong>
        {#if tool.title}<span class="code muted"><OutsideText text={tool.name} /></span>{/if}
      </span>
      <Icon name="chevron" size={14} />
    </summary>
    {#if open}<p class="whole small muted selectable"><OutsideText text={description} /></p>{/if}
  </details>
  {@render children()}
  {#if !open}<p class="start small muted"><OutsideText text={description.slice(0, 200)} /></p>{/if}
</div>

<style>
  .tool {
    display: grid;
    grid-template-columns: minmax(0, 1fr) max-content;
    align-items: center;
    column-gap: 12px;
    padding: 6px 12px;
    overflow: hidden;
  }
  .tool > :global(:nth-child(2)) {
    grid-area: 1 / 2 / 3;
  }
  summary {
    display: flex;
    align-items: center;
    gap: 4px;
  }
  .name {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    column-gap: 8px;
  }
  strong {
    font-weight: 500;
  }
  .whole {
    white-space: pre-wrap;
  }
  .start {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
</style>
