<!-- @component "Disconnect everything": what it will do, and then what it did. -->
<script lang="ts">
  import type { Departure } from "../../bindings/Departure";
  import { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import QuitFirst from "../connect/QuitFirst.svelte";
  import { model } from "../model.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import Progress from "../parts/Progress.svelte";
  import Row from "../parts/Row.svelte";

  const action = new Action();
  let departure: Departure | null = $state.raw(null);
  const open = $derived(model.overview.apps.filter((app) => app.mustQuit && app.running));

  $effect(() => {
    // Something has since been connected from elsewhere.
    if (departure?.left.length === 0 && model.overview.accesses.length > 0) model.goHome();
  });

  async function disconnect(): Promise<void> {
    const { done, left } = await model.after(owner.disconnectEverything());
    departure = { done: [...new Set([...(departure?.done ?? []), ...done])], left };
  }
</script>

{#snippet quitFirst()}
  {#each open as app (app.id)}<QuitFirst {app} />{/each}
{/snippet}

{#if departure}
  {const { done, left } = $derived(departure)}
  <Page title={left.length > 0 ? "Some things are left to do" : "Everything is disconnected"} problem={action.problem}>
    {#if left.length > 0}
      {@render quitFirst()}
      <Notice tone="caution" urgent title="Not done yet" points={left} />
    {/if}
    <Notice tone="good" title="No AI app has access through Keylend" points={done} />
    <p class="small muted">Your data and History have not been erased.</p>
    {#snippet footer()}
      {#if action.busy}<span class="leading"><Progress label="Disconnecting…" /></span>{/if}
      {#if left.length > 0}
        <button class="primary" disabled={action.busy} onclick={() => action.run(disconnect)}>Try again</button>
      {:else}
        <button onclick={owner.quit}>Quit Keylend</button>
        <button class="primary" onclick={() => model.goHome()}>Done</button>
      {/if}
    {/snippet}
  </Page>
{:else}
  <Page
    title="Disconnect everything?"
    subtitle="To use Keylend afterwards, you would connect each AI app again."
    problem={action.problem}
  >
    {@render quitFirst()}
    <Group title="What happens">
      <Row compact title="Every AI app loses its access at once" />
      <Row compact title="Servers that you moved into Keylend go back to their AI apps" />
      <Row compact title="Keylend takes itself out of your AI apps' settings" />
      <Row
        title="Keylend forgets the passwords and sign-ins that you gave it"
        detail="The databases, servers and account that need them are removed from Keylend."
      />
      <Row compact title="Keylend stops starting at login" />
    </Group>
    <Group title="What stays">
      <Row compact title="None of your data is erased, and neither is History" />
    </Group>
    {#snippet footer()}
      {#if action.busy}<span class="leading"><Progress label="Disconnecting…" /></span>{/if}
      <button disabled={action.busy} onclick={() => model.go({ page: "settings" })}>Cancel</button>
      <button
        class={open.length > 0 ? "danger" : "destroy"}
        disabled={action.busy}
        onclick={() => action.run(disconnect)}
      >
        {open.length > 0 ? "Disconnect anyway" : "Disconnect everything"}
      </button>
    {/snippet}
  </Page>
{/if}
