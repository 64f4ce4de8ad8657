<!-- @component The record that a call would change. -->
<script lang="ts">
  import type { RecordChange } from "../bindings/RecordChange";
  import FieldChanges from "../shared/FieldChanges.svelte";
  import OutsideText from "../shared/OutsideText.svelte";
  import StateChange from "../shared/StateChange.svelte";
  import { capitalised } from "../shared/words";

  const { record }: { record: RecordChange } = $props();

  const { entity, id, fromState, toState, fields } = $derived(record);
</script>

<figure class="card">
  <figcaption class="small">
    <strong class="selectable"><OutsideText text={capitalised(entity)} /> “<OutsideText text={id} />”</strong>
    <span>
      {#if fromState === toState}<span class="muted">Stays</span>{/if}
      <StateChange from={fromState} to={toState} />
    </span>
  </figcaption>
  <FieldChanges {fields} mark="Will change" />
</figure>

<style>
  figure {
    overflow: hidden;
    border-radius: 8px;
  }
  figcaption {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: space-between;
    gap: 4px 12px;
    margin-bottom: -1px;
    padding: 8px 12px;
    border-bottom: 1px solid var(--line);
  }
  /* An id may be 1,000 characters long, and must not push the fields out of view. */
  strong {
    max-height: 63px;
    overflow-y: auto;
  }
</style>
