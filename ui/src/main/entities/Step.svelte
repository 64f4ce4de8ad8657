<!-- @component One step in a record's history. -->
<script lang="ts">
  import type { RecordStep } from "../../bindings/RecordStep";
  import FieldChanges from "../../shared/FieldChanges.svelte";
  import Icon from "../../shared/Icon.svelte";
  import OutsideText from "../../shared/OutsideText.svelte";
  import StateChange from "../../shared/StateChange.svelte";
  import { capitalised, listed } from "../../shared/words";
  import { momentOf } from "../dates";
  import Glyph from "../parts/Glyph.svelte";

  const { step }: { step: RecordStep } = $props();

  const { at, actor, byPerson, operation, fromState, toState, changes, events } = $derived(step);
  /** A new record's fields would only repeat those at the top of the page, so they start folded. */
  const given = $derived(operation === null ? changes : step.arguments);
</script>

<article>
  <Glyph icon={byPerson ? "person" : "chat"} tone={byPerson ? "good" : "neutral"} />
  <div class="body">
    <header>
      <strong>{operation === null ? "Created" : capitalised(operation)}</strong>
      <StateChange from={fromState} to={toState} />
    </header>
    <p class="small muted">
      By <OutsideText text={actor} /> ({byPerson ? "a person" : "an AI app"}),
      <time datetime={at}>{momentOf(at)}</time>
    </p>
    {#if events.length > 0}
      <p class="small muted">{events.length === 1 ? "Event" : "Events"}: <OutsideText text={listed(events)} /></p>
    {/if}
    {#if operation !== null && changes.length > 0}
      <div class="fields"><FieldChanges fields={changes} mark="Changed" /></div>
    {/if}
    {#if given.length > 0}
      <details>
        <summary class="inline small muted">
          {operation === null ? "What it started with" : "What the step was given"}
          <Icon name="chevron" size={14} />
        </summary>
        <div class="fields"><FieldChanges fields={given} /></div>
      </details>
    {/if}
  </div>
</article>

<style>
  article {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 10px;
    padding: 10px 12px;
  }
  .body {
    overflow: hidden;
    margin-left: -6px;
    padding-left: 6px;
  }
  header {
    display: flex;
    flex-wrap: wrap;
    justify-content: space-between;
    gap: 2px 12px;
  }
  .fields {
    margin-top: 6px;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: 8px;
  }
  details .fields {
    margin-top: 0;
  }
</style>
