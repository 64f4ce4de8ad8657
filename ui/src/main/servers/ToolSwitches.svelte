<!-- @component Switching a source's tools off for one access. A dialog, so that a long list doesn't bury the form. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { SvelteSet } from "svelte/reactivity";
  import type { ServerTool } from "../../bindings/ServerTool";
  import type { ToolKind } from "../../bindings/ToolKind";
  import type { Draft } from "../connect/draft.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import { KINDS } from "./describe";
  import ToolList from "./ToolList.svelte";

  interface Props {
    title: string;
    tools: ServerTool[];
    /** What a kind means here, where that is not what it means for a server. */
    meanings?: Partial<Record<ToolKind, string>>;
    draft: Draft;
    close: () => void;
  }
  const { title, tools, meanings = {}, draft, close }: Props = $props();

  const off = new SvelteSet(untrack(() => draft.switchedOff));

  function turn(chosen: ServerTool[], on: boolean): void {
    for (const { listedName } of chosen) {
      if (on) off.delete(listedName);
      else off.add(listedName);
    }
  }

  function keep(): void {
    draft.switchedOff = [...off];
    close();
  }
</script>

<Dialog
  title="Tools of {title}"
  detail="{draft.name.trim() || 'The AI app'} can neither see nor use a tool that is switched off."
  submit={keep}
  {close}
>
  <ToolList {tools}>
    {#snippet heading(kind, ofKind)}
      {const allOff = $derived(ofKind.every(({ listedName }) => off.has(listedName)))}
      {const label = $derived(allOff ? "Switch all on" : "Switch all off")}
      {draft.capabilities.includes(KINDS[kind].needs)
        ? (meanings[kind] ?? KINDS[kind].meaning)
        : `Hidden anyway, since it may not ${kind === "looks" ? "read" : "write"}.`}
      <button
        type="button"
        class="quiet"
        aria-label="{label}: {KINDS[kind].title}"
        onclick={() => turn(ofKind, allOff)}
      >
        {label}
      </button>
    {/snippet}
    {#snippet control(tool)}
      <input
        type="checkbox"
        role="switch"
        aria-label="Use {tool.name}"
        bind:checked={() => !off.has(tool.listedName), (on) => turn([tool], on)}
      />
    {/snippet}
  </ToolList>
  {#snippet buttons()}<button class="primary">Done</button>{/snippet}
</Dialog>

<style>
  .quiet {
    margin-right: -8px;
  }
</style>
