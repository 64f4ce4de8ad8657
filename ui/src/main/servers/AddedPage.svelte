<script lang="ts">
  import { Action } from "../../shared/action.svelte";
  import Sharing from "../data/Sharing.svelte";
  import { model } from "../model.svelte";
  import Page from "../parts/Page.svelte";
  import Tile from "../parts/Tile.svelte";
  import { adding } from "./adding.svelte";
  import { offerOf } from "./describe";
  import { watchServer } from "./detail.svelte";
  import ToolKinds from "./ToolKinds.svelte";

  const { name, offersSharing, done }: { name: string; offersSharing: boolean; done: () => void } = $props();

  const action = new Action();
  const detail = watchServer(() => name);
  const server = $derived(model.server(name));
  const [next] = $derived(adding.remaining);
</script>

<Page
  title="{server?.title ?? name} was added"
  subtitle={server && `${offerOf(server)}.`}
  problem={action.problem ?? detail.problem}
>
  {#snippet emblem()}<Tile icon="plug" size={44} />{/snippet}
  {#if server && offersSharing}<Sharing name={server.name} {action} />{/if}
  <ToolKinds {detail} {action} />
  {#snippet footer()}
    <button class={{ primary: !next }} onclick={done}>Done</button>
    {#if next}<button class="primary" onclick={() => adding.choose(next)}>Next: {next.name || "another"}</button>{/if}
  {/snippet}
</Page>
