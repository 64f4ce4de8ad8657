<!-- @component What an AI app has been allowed for an hour, beyond its access. -->
<script lang="ts">
  import type { AccessView } from "../../bindings/AccessView";
  import type { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import { momentOf } from "../dates";
  import { model } from "../model.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";

  const { access, action }: { access: AccessView; action: Action } = $props();

  async function end(): Promise<void> {
    const { id, name } = await model.after(owner.endExtras(access.id));
    // Arriving afresh shows the news, and gives the keyboard a place now that this button has gone.
    model.go({ page: "access", id }, { title: `${name} is back to its usual access` });
  }
</script>

{#snippet button()}<button onclick={() => action.run(end)}>End now</button>{/snippet}

<Group title="Allowed for an hour">
  {#each access.extras as { allows, until }, index (index)}
    <Row title={allows} detail="Until {momentOf(until)}">
      {#if access.extras.length === 1}{@render button()}{/if}
    </Row>
  {/each}
  {#if access.extras.length > 1}
    <Row title="All of these">{@render button()}</Row>
  {/if}
</Group>
