<!-- @component An entity's fields and rules, in plain words. -->
<script lang="ts">
  import type { EntityOperation } from "../../bindings/EntityOperation";
  import type { EntityView } from "../../bindings/EntityView";
  import { capitalised, listed } from "../../shared/words";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import { movesOf } from "./describe";

  const { view }: { view: EntityView } = $props();

  const sentence = (text: string): string => (/[.!?]$/.test(text) ? text : `${text}.`);

  function detailOf(operation: EntityOperation): string {
    const sets = listed(operation.sets.map((field) => `“${field}”`));
    const rules = operation.rules.map((rule) => `Rule: ${sentence(rule)}`);
    return [movesOf(view, operation), sets && `Sets ${sets}.`, ...rules].filter(Boolean).join("\n");
  }
</script>

<Group title="What each {view.title} holds">
  {#each view.fields as { title, holds, required }, index (index)}
    <Row compact title={capitalised(title)} detail={holds}>
      {#if required}<span class="tag muted">Required</span>{/if}
    </Row>
  {:else}
    <Row compact title="No set fields" />
  {/each}
</Group>

{#if view.rules.length > 0}
  <Group title="Checked after every step">
    {#each view.rules as rule, index (index)}<Row compact title={capitalised(sentence(rule))} />{/each}
  </Group>
{/if}

{#if view.operations.length > 0}
  <Group title="What each step needs">
    {#each view.operations as operation, index (index)}
      <Row title={capitalised(operation.title)} detail={detailOf(operation)} />
    {/each}
  </Group>
{/if}

<style>
  .tag {
    background: var(--selected);
  }
</style>
