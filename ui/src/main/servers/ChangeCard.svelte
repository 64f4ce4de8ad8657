<script lang="ts">
  import type { Change } from "../../bindings/Change";
  import OutsideText from "../../shared/OutsideText.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import { KINDS } from "./describe";
  import { inReadingOrder, piecesOf, placeOf, type Piece } from "./difference";

  const { change, accept }: { change: Change; accept: () => void } = $props();

  const { offer, name, isNew, kind } = $derived(change);
  const subject = $derived(offer === "instructions" ? "instructions for AI apps" : `${offer} “${name}”`);
</script>

{#snippet side(label: string, pieces: Piece[], tag: "del" | "ins")}
  {#if pieces.length > 0}
    {#if !isNew}<span class="muted">{label}</span>{/if}
    <p class="selectable">
      {#each pieces as { text, changed }, at (at)}<svelte:element this={changed && !isNew ? tag : "span"}>
          <OutsideText {text} />
        </svelte:element>{/each}
    </p>
  {/if}
{/snippet}

<Group>
  <Row
    title="{isNew ? 'New' : 'Changed'} {subject}"
    detail={offer === "tool" ? `${KINDS[kind].title}. ${KINDS[kind].meaning}` : undefined}
  >
    <button aria-label="Accept {subject}" onclick={accept}>Accept</button>
  </Row>
  {#each inReadingOrder(change.differences) as difference, at (at)}
    {const { before, after } = $derived(piecesOf(difference))}
    <div class={["small", { new: isNew }]}>
      <strong><OutsideText text={placeOf(difference)} /></strong>
      {@render side(after.length > 0 ? "Before" : "Removed", before, "del")}
      {@render side(before.length > 0 ? "Now" : "Added", after, "ins")}
    </div>
  {/each}
</Group>

<style>
  div {
    display: grid;
    grid-template-columns: 60px minmax(0, 1fr);
    gap: 4px 8px;
    padding: 8px 12px;
    overflow: hidden;
    background: var(--well);
  }
  .new {
    grid-template-columns: minmax(0, 1fr) minmax(0, 2fr);
    padding-block: 4px;
  }
  div:not(.new) strong {
    grid-column: 1 / -1;
  }
  p {
    white-space: pre-wrap;
  }
  p :global(del) {
    background: var(--selected);
  }
  p :global(ins) {
    background: var(--caution-tint);
    color: var(--caution);
    font-weight: 600;
    text-decoration: none;
  }
  @media (forced-colors: active) {
    p :global(ins) {
      text-decoration: underline;
    }
  }
</style>
