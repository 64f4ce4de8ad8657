<script lang="ts">
  import { untrack } from "svelte";
  import type { Action } from "../../shared/action.svelte";
  import { daysOf } from "../dates";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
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
    <span class="segments" role="radiogroup" aria-label="Access ends after">
      {#each offered as days (days)}
        <label><input type="radio" name="days" value={days} bind:group={draft.days} />{daysOf(days)}</label>
      {/each}
    </span>
  </Row>
</Group>

<style>
  .only {
    padding: 6px 9px;
    font-weight: 500;
  }
  .segments {
    display: flex;
    border-radius: 8px;
    background: var(--selected);
  }
  label {
    position: relative;
    padding: 4px 14px;
    border: 2px solid transparent;
    border-radius: 8px;
    background-clip: padding-box;
    font-size: 13px;
    font-weight: 500;
  }
  label:has(:checked) {
    background-color: var(--accent-fill);
    color: #ffffff;
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--accent);
  }
  @media not (forced-colors: active) {
    label input[type="radio"] {
      position: absolute;
      inset: 0;
      width: 100%;
      height: 100%;
      opacity: 0;
    }
  }
</style>
