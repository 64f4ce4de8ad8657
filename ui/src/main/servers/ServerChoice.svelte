<!-- @component A server in the data picker. -->
<script lang="ts">
  import type { ServerView } from "../../bindings/ServerView";
  import { counted } from "../../shared/words";
  import type { Draft } from "../connect/draft.svelte";
  import Row from "../parts/Row.svelte";
  import { offerOf } from "./describe";
  import { watchServer } from "./detail.svelte";
  import ToolSwitches from "./ToolSwitches.svelte";

  const { server, draft }: { server: ServerView; draft: Draft } = $props();

  const name = $derived(server.name);
  const shared = $derived(draft.sources.includes(name));
  const detail = watchServer(() => (shared ? name : null));
  let choosing = $state(false);

  const tools = $derived(detail.value?.tools ?? []);
  const off = $derived(tools.filter(({ listedName }) => draft.switchedOff.includes(listedName)).length);
</script>

<Row
  label
  compact
  title={server.title}
  detail={shared && off > 0 ? `${off} of ${counted(tools.length, "tool")} switched off` : offerOf(server)}
>
  {#snippet leading()}
    <input type="checkbox" checked={shared} onchange={(event) => draft.share(name, event.currentTarget.checked)} />
  {/snippet}
  {#if shared && tools.length > 0}
    <button class="quiet" aria-label="Choose tools of {server.title}" onclick={() => (choosing = true)}>
      Choose tools…
    </button>
  {/if}
</Row>

{#if choosing}<ToolSwitches {server} {tools} {draft} close={() => (choosing = false)} />{/if}

<style>
  button {
    margin: -2px -8px -2px 0;
  }
</style>
