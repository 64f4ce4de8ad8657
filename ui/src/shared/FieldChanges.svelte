<!-- @component A record's fields. Those that change come first, with what they were and what they become. -->
<script lang="ts">
  import type { FieldChange } from "../bindings/FieldChange";
  import OutsideText from "./OutsideText.svelte";
  import { capitalised, sizeIfLong } from "./words";

  /** A record can have thousands, and drawing them must not hold the window back. */
  const SHOWN_AT_FIRST = 40;

  interface Props {
    fields: FieldChange[];
    /** The word beside each that changes. Without one, only the present values are shown. */
    mark?: string;
  }
  const { fields, mark }: Props = $props();

  let unfolded = $state(false);
  const changed = $derived(mark ? fields.filter(({ isChanged }) => isChanged) : []);
  const all = $derived([...changed, ...fields.filter(({ isChanged }) => !(mark && isChanged))]);
  /** No change is ever folded away. */
  const shown = $derived(unfolded ? all : all.slice(0, Math.max(SHOWN_AT_FIRST, changed.length)));
</script>

{#snippet value(text: string | null)}
  {#if text}
    {const size = $derived(sizeIfLong(text))}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard has to be able to scroll it) -->
    <span class={["value", { long: size }]} tabindex={size ? 0 : undefined}><OutsideText {text} /></span>
    {#if size}<span class="size">{size}</span>{/if}
  {:else}
    <i class="muted">{text === null ? "not set" : "empty"}</i>
  {/if}
{/snippet}

<dl class="small selectable">
  {#each shown as { name, before, after }, index (index)}
    {const changes = $derived(index < changed.length)}
    <div class={{ changes }}>
      <dt class="muted">
        <OutsideText text={capitalised(name)} />
        {#if changes}<strong class="tag">{mark}</strong>{/if}
      </dt>
      <dd>
        {#if changes}
          <del class={{ absent: !before }}><span class="visually-hidden">from&nbsp;</span>{@render value(before)}</del>
          <ins><span class="visually-hidden">to</span><span>{@render value(after)}</span></ins>
          {#if before === after}<i class="muted">The two read alike here, but are not the same.</i>{/if}
        {:else}
          {@render value(after)}
        {/if}
      </dd>
    </div>
  {/each}
</dl>
{#if shown.length < all.length}
  <p><button class="quiet" onclick={() => (unfolded = true)}>Show all {all.length.toLocaleString("en")}</button></p>
{/if}

<style>
  div {
    display: grid;
    position: relative;
    grid-template-columns: minmax(0, 2fr) minmax(0, 3fr);
    gap: 12px;
    padding: 5px 12px;
    /* Stacked accents could otherwise draw over what is above. */
    overflow: hidden;
  }
  div + div {
    border-top: 1px solid var(--line);
  }
  .changes {
    background: var(--accent-tint);
  }
  strong {
    display: block;
    width: fit-content;
    border: 1px solid;
    color: var(--accent);
    line-height: 16px;
  }
  del {
    display: block;
    color: var(--muted);
  }
  .absent,
  ins {
    text-decoration: none;
  }
  ins {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 4px;
    font-weight: 600;
  }
  ins::before {
    content: "→";
  }
  .value {
    white-space: pre-wrap;
  }
  /* Half a line shows that there is more. */
  .long {
    display: block;
    max-height: 117px;
    overflow-y: auto;
  }
  .size {
    display: inline-block;
    color: var(--caution);
    font-weight: 400;
  }
</style>
