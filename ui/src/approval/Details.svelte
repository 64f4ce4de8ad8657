<script lang="ts">
  import type { Prompt } from "../bindings/Prompt";
  import Icon from "../shared/Icon.svelte";
  import OutsideText from "../shared/OutsideText.svelte";

  const { prompt }: { prompt: Prompt } = $props();

  // A call can have thousands of arguments, and drawing them must not hold the window back.
  let open = $state(false);

  /** The window may be as tall as it can be already. */
  function bringIntoView(list: HTMLElement): void {
    list.closest("details")?.scrollIntoView({ block: "nearest" });
  }
</script>

<details bind:open>
  <summary class="inline small">Details <Icon name="chevron" size={14} /></summary>
  {#if open}
    {#if prompt.record}
      <p class="small muted">
        This is what {prompt.asker} sent. Keylend itself fills in who is acting, their role and the time.
      </p>
    {/if}
    <dl class="card selectable" {@attach bringIntoView}>
      {#each [{ path: "Tool", value: prompt.tool }, ...prompt.arguments] as { path, value }, index (index)}
        <div>
          <dt class="muted"><OutsideText text={path} /></dt>
          <dd class="code"><OutsideText text={value} /></dd>
        </div>
      {/each}
    </dl>
  {/if}
</details>

<style>
  details {
    margin-top: -4px;
  }
  summary {
    font-weight: 500;
  }
  p {
    margin-bottom: 6px;
  }
  dl {
    overflow: hidden;
    border-radius: 8px;
    font-size: 12px;
    line-height: 18px;
  }
  div {
    display: grid;
    grid-template-columns: 1fr 1fr;
    gap: 8px;
    padding: 4px 10px;
  }
  div + div {
    border-top: 1px solid var(--line);
  }
</style>
