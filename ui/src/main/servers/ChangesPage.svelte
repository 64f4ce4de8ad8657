<!-- @component What a server has changed. It is read once, so that nothing is swapped in between reading and accepting. -->
<script lang="ts">
  import { onMount } from "svelte";
  import type { Change } from "../../bindings/Change";
  import type { ServerView } from "../../bindings/ServerView";
  import { Action } from "../../shared/action.svelte";
  import { counted } from "../../shared/words";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Page from "../parts/Page.svelte";
  import ChangeCard from "./ChangeCard.svelte";

  const { server }: { server: ServerView } = $props();

  const { name, title } = $derived(server);
  const action = new Action();
  let changes: Change[] = $state.raw([]);
  let accepted = 0;

  async function load(): Promise<void> {
    changes = (await owner.server(name)).withheld;
  }

  function accept(chosen: Change[]): void {
    const ids = chosen.map(({ id }) => id);
    void action.run(async () => {
      await model
        .after(owner.acceptChanges(name, ids))
        .catch((problem: unknown) => load().then(() => Promise.reject(problem)));
      accepted += ids.length;
      changes = changes.filter(({ id }) => !ids.includes(id));
      if (changes.length === 0)
        model.go({ page: "server", name }, { title: `You accepted ${counted(accepted, "change")}` });
    });
  }

  onMount(() => void action.run(load));
</script>

<Page
  title="What {title} has changed"
  subtitle="AI apps follow these words. Look for any that ask for more than the tool is for."
  problem={action.problem}
>
  {#each changes as change (change.id)}<ChangeCard {change} accept={() => accept([change])} />{/each}
  {#snippet footer()}
    <span class="leading small muted">What you don't accept stays hidden.</span>
    <button onclick={() => model.go({ page: "server", name })}>Not now</button>
    {#if changes.length > 1}
      <button class="primary" disabled={action.busy} onclick={() => accept(changes)}>
        Accept all {changes.length}
      </button>
    {/if}
  {/snippet}
</Page>
