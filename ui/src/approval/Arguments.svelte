<!-- @component Every argument, unfolded, for a call whose effect can't be previewed. -->
<script lang="ts">
  import type { Prompt } from "../bindings/Prompt";
  import OutsideText from "../shared/OutsideText.svelte";
  import { counted, sizeIfLong } from "../shared/words";

  /** More than fill the window. The rest follow in batches, so that thousands don't hold it back. */
  const FIRST = 40;
  const BATCH = 400;

  const { prompt }: { prompt: Prompt } = $props();

  const count = $derived(prompt.arguments.length);
  /** The gate's last line says how many it left out, and few would scroll that far. */
  const isCut = $derived(count > 1 && prompt.arguments.at(-1)?.path === "…");

  let drawn = $state(FIRST);
  $effect(() => {
    if (drawn >= count) return;
    const timer = setTimeout(() => (drawn += BATCH), 50);
    return () => clearTimeout(timer);
  });
</script>

<figure>
  <figcaption class="small muted">
    <span class="code"><OutsideText text={prompt.tool} /></span> will be given
    {#if isCut}
      <strong>more values than can be shown.</strong> The first {counted(count - 1, "value")}:
    {:else}
      {count > 0 ? `${counted(count, "value")}:` : "no values."}
    {/if}
  </figcaption>
  {#if count > 0}
    <dl class="card selectable">
      {#each prompt.arguments.slice(0, drawn) as { path, value }, index (index)}
        {const size = $derived(sizeIfLong(value))}
        <div>
          <dt class="muted">
            <OutsideText text={path} />
            {#if size}<span>{size}</span>{/if}
          </dt>
          <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard has to be able to scroll it) -->
          <dd class={["code", { long: size }]} tabindex={size ? 0 : undefined}><OutsideText text={value} /></dd>
        </div>
      {/each}
    </dl>
  {/if}
</figure>

<style>
  figcaption {
    margin-bottom: 6px;
  }
  strong {
    color: var(--caution);
  }
  dl {
    margin-bottom: 4px;
    border-radius: 8px;
    font-size: 12px;
    line-height: 18px;
  }
  div {
    padding: 6px 10px;
    /* Stacked accents could otherwise draw over the question. */
    overflow: hidden;
  }
  div + div {
    border-top: 1px solid var(--line);
  }
  dt {
    display: flex;
    justify-content: space-between;
    gap: 8px;
  }
  dt span {
    flex: none;
    color: var(--caution);
  }
  dd {
    tab-size: 4;
  }
  /* Half a line shows that there is more. */
  .long {
    max-height: 193px;
    margin: 2px 0;
    padding: 4px 6px;
    overflow-y: auto;
    border-radius: 6px;
    background: var(--well);
  }
</style>
