<script lang="ts">
  import { untrack } from "svelte";
  import type { Action } from "../../shared/action.svelte";
  import { daysOf } from "../dates";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import Segments from "../parts/Segments.svelte";
  import type { Draft } from "./draft.svelte";
  import Narrowing from "./Narrowing.svelte";
  import PowersPicker from "./PowersPicker.svelte";
  import SourcePicker from "./SourcePicker.svelte";

  const { draft, named, action }: { draft: Draft; named: boolean; action: Action } = $props();

  // Access made on the command line can have a length that the window does not offer.
  const offered = untrack(() => [...new Set([...draft.choices.days, draft.days])].sort((a, b) => a - b));
</script>

{#if named}
  <Group>
    <Row
      label
      title="Name"
      detail={draft.isHosted ? "Shown in your list of tokens" : "Shown in History, and when it asks you"}
    >
      <input
        type="text"
        maxlength="80"
        placeholder="For example, {draft.isHosted ? 'Claude' : 'My assistant'}"
        bind:value={draft.name}
      />
    </Row>
  </Group>
{/if}

{#if draft.isHosted}
  <Group title="Which data">
    <Narrowing {draft}><span class="only">Your prorm account</span></Narrowing>
  </Group>
{:else}
  <SourcePicker {draft} {action} />
{/if}
<PowersPicker {draft} />

<Group>
  <Row title="Access ends after">
    <Segments
      label="Access ends after"
      options={offered.map((days) => ({ value: days, title: daysOf(days) }))}
      bind:chosen={draft.days}
    />
  </Row>
</Group>

<style>
  .only {
    padding: 6px 9px;
    font-weight: 500;
  }
</style>
