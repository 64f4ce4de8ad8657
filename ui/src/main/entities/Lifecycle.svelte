<!-- @component An entity's states and steps, as a diagram and in words. -->
<script lang="ts">
  import type { EntityState } from "../../bindings/EntityState";
  import type { EntityView } from "../../bindings/EntityView";
  import { capitalised, counted } from "../../shared/words";
  import Fold from "../parts/Fold.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import { movesOf } from "./describe";

  /** Beyond these a diagram is a tangle, and laying it out would hold the window up. */
  const MOST_STATES = 30;
  const MOST_MOVES = 120;

  const { view }: { view: EntityView } = $props();

  // The layout library comes with it, and no other screen should wait for that.
  const loading = import("./Diagram.svelte");
  const isDrawn = $derived(
    view.states.length <= MOST_STATES && view.operations.flatMap(({ moves }) => moves).length <= MOST_MOVES,
  );

  function standingOf({ records, isInitial, isFinal }: EntityState): string {
    const facts = [counted(records, "record"), isInitial && "New records start here", isFinal && "Final"];
    return `${facts.filter(Boolean).join(". ")}.`;
  }
</script>

{#snippet words()}
  {#each view.states as state (state.name)}
    <Row compact title={capitalised(state.title)} detail={standingOf(state)} />
  {/each}
  {#each view.operations as operation, index (index)}
    <Row title="Step: {operation.title}" detail={movesOf(view, operation)} />
  {/each}
{/snippet}

<Group title="How each {view.title} moves along">
  {#if isDrawn}
    {#await loading then { default: Diagram }}<Diagram {view} />{/await}
    <Fold title="The same in words">{@render words()}</Fold>
  {:else}
    <p class="small muted">It has too many states or steps to draw.</p>
    {@render words()}
  {/if}
</Group>

<style>
  p {
    padding: 10px 12px;
  }
</style>
