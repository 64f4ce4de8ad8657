<script lang="ts">
  import type { Prompt } from "../bindings/Prompt";
  import Icon from "../shared/Icon.svelte";
  import OutsideText from "../shared/OutsideText.svelte";
  import { isReplaced } from "./wording";

  const { prompt }: { prompt: Prompt } = $props();

  // A call can have thousands of arguments, and drawing them must not hold the window back.
  let open = $state(false);
</script>

<details bind:open>
  <summary class="inline small">Details <Icon name="chevron" size={14} /></summary>
  {#if open}
    {#if prompt.record}
      <p class="small muted">
        This is what {prompt.asker} sent. Whatever it says about who is acting, their role or the time, Keylend fills those
        in itself.
      </p>
    {/if}
    <dl class="card selectable">
      {#each [{ path: "Tool", value: prompt.tool }, ...prompt.arguments] as { path, value }, index (index)}
        <div>
          <dt class="muted"><OutsideText text={path} /></dt>
          {#if isReplaced(prompt, path)}
            <dd><del class="code muted"><OutsideText text={value} /></del> Replaced by Keylend</dd>
          {:else}
            <dd class="code"><OutsideText text={value} /></dd>
          {/if}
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
  del {
    display: block;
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
