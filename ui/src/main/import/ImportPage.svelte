<!-- @component Moving the servers that an AI app reaches directly behind Keylend, and putting them back. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { SvelteSet } from "svelte/reactivity";
  import type { AppView } from "../../bindings/AppView";
  import { Action } from "../../shared/action.svelte";
  import { counted } from "../../shared/words";
  import QuitFirst from "../connect/QuitFirst.svelte";
  import { model } from "../model.svelte";
  import Empty from "../parts/Empty.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import { watchForQuit } from "../quitting.svelte";
  import Waiting from "../servers/Waiting.svelte";
  import DirectRow from "./DirectRow.svelte";
  import MovedList from "./MovedList.svelte";
  import { Moving } from "./moving.svelte";
  import { watchAppServers } from "./servers.svelte";

  const { app }: { app: AppView } = $props();

  const moving = untrack(() => Moving.for(app.id));
  const { wait } = moving;
  const action = new Action();
  const servers = watchAppServers(() => app.id);
  const unticked = new SvelteSet<string>();

  const { direct, moved } = $derived(servers.value ?? { direct: [], moved: [] });
  const movable = $derived(direct.filter(({ obstacle }) => obstacle === null).map(({ name }) => name));
  const chosen = $derived(movable.filter((name) => !unticked.has(name)));
  const access = $derived(model.accessOf(app));
  const isOpen = $derived(app.mustQuit && app.running);
  watchForQuit(() => isOpen);
  const blocked = $derived(isOpen || wait.busy || action.busy);
  const nextStep = $derived.by(() => {
    if (!app.mustQuit) return app.toReload;
    return isOpen ? "To move or put back another, quit it again." : "Open it again to finish.";
  });

  function leave(): void {
    if (!wait.busy) {
      moving.outcomes.clear();
      wait.problem = null;
    }
    model.go(access ? { page: "access", id: access.id } : { page: "connect", appId: app.id });
  }
</script>

<Page
  title="{app.name}'s servers"
  subtitle="Behind Keylend, keys go to the keychain, and changing or deleting asks you first."
  problem={action.problem ?? servers.problem}
>
  <Waiting {wait} name={moving.current} signIn={() => moving.move([moving.current], true)} />
  {#if moving.hasChanged && !wait.busy}
    <Notice tone="good" title="{app.name}'s settings were changed" detail={nextStep} />
  {:else if isOpen}
    <QuitFirst {app} />
  {:else if movable.length > 0 && !access}
    <Notice
      tone="neutral"
      title="This also connects {app.name}"
      detail="It may read and write through these servers alone, for 30 days at a time. You can edit that afterwards."
    />
  {:else if movable.length > 0 && access && !access.terms.capabilities.includes("data:write")}
    <Notice tone="caution" title="{app.name} may not write" detail="So it would lose the tools that add or change.">
      <button onclick={() => model.go({ page: "edit", id: access.id })}>Edit access</button>
    </Notice>
  {/if}

  {#if direct.length > 0}
    <Group title="Reached without Keylend">
      {#each direct as server (server.name)}
        <DirectRow
          {server}
          outcome={moving.outcomes.get(server.name)}
          {blocked}
          signIn={() => moving.move([server.name], true)}
          bind:chosen={
            () => chosen.includes(server.name), (on) => (on ? unticked.delete(server.name) : unticked.add(server.name))
          }
        />
      {/each}
    </Group>
  {/if}
  {#if moved.length > 0}<MovedList {app} {moved} {moving} {action} {blocked} />{/if}
  {#if servers.value && direct.length + moved.length === 0}
    <Empty icon="plug" title="No servers" detail="{app.name} has none of its own in its settings." />
  {/if}

  {#snippet footer()}
    <button class={{ primary: movable.length === 0 }} onclick={leave}>
      {moving.hasChanged || movable.length === 0 ? "Done" : "Not now"}
    </button>
    {#if movable.length > 0}
      <button class="primary" disabled={blocked || chosen.length === 0} onclick={() => moving.move(chosen)}>
        Move {chosen.length > 0 ? counted(chosen.length, "server") : "servers"}
      </button>
    {/if}
  {/snippet}
</Page>
