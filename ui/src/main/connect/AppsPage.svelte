<script lang="ts">
  import type { AppView } from "../../bindings/AppView";
  import Logo from "../../shared/Logo.svelte";
  import HostedRow from "../account/HostedRow.svelte";
  import { model } from "../model.svelte";
  import Fold from "../parts/Fold.svelte";
  import Glyph from "../parts/Glyph.svelte";
  import Group from "../parts/Group.svelte";
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";
  import Tile from "../parts/Tile.svelte";

  const firstRun = $derived(model.overview.accesses.length === 0);
  const here = $derived(model.overview.apps.filter((app) => app.installed || model.accessOf(app)));
  const others = $derived(model.overview.apps.filter((app) => !here.includes(app)));

  const PROMISES = [
    { icon: "key", title: "You choose what it can reach", detail: "Only the data you pick, and only for a few days." },
    {
      icon: "shield",
      title: "Nothing is deleted without you",
      detail: "Keylend shows what would change, and asks first.",
    },
    {
      icon: "info",
      title: "It covers only what goes through Keylend",
      detail: "An AI app's own built-in tools, and other programs, are outside its control.",
    },
  ] as const;
</script>

{#snippet row(app: AppView)}
  {const id = $derived(model.accessOf(app)?.id)}
  {const found = $derived(app.installed ? "Found on this computer" : "Not found on this computer")}
  <Row title={app.name} detail={id ? "Already has access" : found}>
    {#snippet leading()}<Tile icon="chat" />{/snippet}
    {#if id}
      <button aria-label="Show {app.name}" onclick={() => model.go({ page: "access", id })}>Show</button>
    {:else}
      <button
        class={{ primary: app.installed }}
        aria-label="Set up {app.name}"
        onclick={() => model.go({ page: "connect", appId: app.id })}
      >
        Set up
      </button>
    {/if}
  </Row>
{/snippet}

<Page
  title={firstRun ? "Welcome to Keylend" : "Add an AI app"}
  subtitle="Lend an AI app a key to your data, and take it back whenever you like."
>
  {#snippet emblem()}<Logo size={56} />{/snippet}

  <Group title="Choose an AI app">
    {#each here as app (app.id)}{@render row(app)}{/each}
    {#if others.length > 0}
      <Fold title="{others.length} {here.length > 0 ? 'more ' : ''}that Keylend can set up, not found on this computer">
        {#each others as app (app.id)}{@render row(app)}{/each}
      </Fold>
    {/if}
    <Row title="Another AI app" detail="Get settings to paste into any app that supports MCP">
      {#snippet leading()}<Tile icon="key" />{/snippet}
      <button aria-label="Set up another AI app" onclick={() => model.go({ page: "connect", appId: null })}>
        Set up
      </button>
    </Row>
    {#if !firstRun || model.overview.account}<HostedRow />{/if}
  </Group>

  <Group title="How it works">
    {#each PROMISES as { icon, title, detail } (icon)}
      <Row {title} {detail}>
        {#snippet leading()}<span><Glyph {icon} /></span>{/snippet}
      </Row>
    {/each}
  </Group>
</Page>

<style>
  span {
    padding: 0 6px;
  }
</style>
