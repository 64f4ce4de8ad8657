<!-- @component In the data picker, a source whose tools can be switched off one by one. -->
<script lang="ts">
  import type { ServerTool } from "../../bindings/ServerTool";
  import type { ToolKind } from "../../bindings/ToolKind";
  import { counted } from "../../shared/words";
  import Row from "../parts/Row.svelte";
  import ToolSwitches from "../servers/ToolSwitches.svelte";
  import type { Draft } from "./draft.svelte";

  interface Props {
    source: { name: string; title: string };
    detail: string;
    tools: ServerTool[];
    meanings?: Partial<Record<ToolKind, string>>;
    draft: Draft;
  }
  const { source, detail, tools, meanings, draft }: Props = $props();

  const { name, title } = $derived(source);
  const shared = $derived(draft.sources.includes(name));
  const off = $derived(tools.filter(({ listedName }) => draft.switchedOff.includes(listedName)).length);
  let choosing = $state(false);
</script>

<Row
  label
  compact
  {title}
  detail={shared && off > 0 ? `${off} of ${counted(tools.length, "tool")} switched off` : detail}
>
  {#snippet leading()}
    <input type="checkbox" checked={shared} onchange={(event) => draft.share(name, event.currentTarget.checked)} />
  {/snippet}
  {#if shared && tools.length > 0}
    <button class="quiet" aria-label="Choose tools of {title}" onclick={() => (choosing = true)}>Choose tools…</button>
  {/if}
</Row>

{#if choosing}<ToolSwitches {title} {tools} {meanings} {draft} close={() => (choosing = false)} />{/if}

<style>
  button {
    margin: -2px -8px -2px 0;
  }
</style>
