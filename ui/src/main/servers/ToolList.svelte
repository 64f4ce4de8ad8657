<!-- @component A server's tools under their kinds, with a search box once there are many. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { SvelteSet } from "svelte/reactivity";
  import type { ServerTool } from "../../bindings/ServerTool";
  import type { ToolKind } from "../../bindings/ToolKind";
  import Group from "../parts/Group.svelte";
  import { KINDS, LOOSEST_FIRST } from "./describe";
  import ToolRow from "./ToolRow.svelte";

  const SEARCH_FROM = 16;
  /** Of each kind, so that a long list of one does not bury the others. */
  const SHOWN_AT_FIRST = 12;

  interface Props {
    tools: ServerTool[];
    /** The line above those of one kind that the search finds. */
    heading?: Snippet<[ToolKind, ServerTool[]]>;
    control: Snippet<[ServerTool]>;
  }
  const { tools, heading, control }: Props = $props();

  let search = $state("");
  const unfolded = new SvelteSet<ToolKind>();
  const found = $derived.by(() => {
    const words = search.toLowerCase().split(/\s+/);
    const textOf = ({ name, title, description }: ServerTool): string =>
      [name, title, description].join(" ").toLowerCase();
    return tools.filter((tool) => words.every((word) => textOf(tool).includes(word)));
  });
</script>

{#if tools.length >= SEARCH_FROM}
  <input
    type="text"
    aria-label="Search tools"
    placeholder="Search {tools.length.toLocaleString('en')} tools"
    spellcheck="false"
    bind:value={search}
    onkeydown={(event) => event.key === "Enter" && event.preventDefault()}
  />
{/if}

{#each LOOSEST_FIRST as kind (kind)}
  {const ofKind = $derived(found.filter((tool) => tool.kind === kind))}
  {const shown = $derived(unfolded.has(kind) ? ofKind : ofKind.slice(0, SHOWN_AT_FIRST))}
  {#if ofKind.length > 0}
    <Group title="{KINDS[kind].title} ({ofKind.length})">
      <div class="heading small muted">
        {#if heading}{@render heading(kind, ofKind)}{:else}{KINDS[kind].meaning}{/if}
      </div>
      {#each shown as tool (tool.listedName)}<ToolRow {tool}>{@render control(tool)}</ToolRow>{/each}
      {#if shown.length < ofKind.length}
        <div class="rest">
          <button type="button" class="quiet" onclick={() => unfolded.add(kind)}>Show all {ofKind.length}</button>
        </div>
      {/if}
    </Group>
  {/if}
{/each}
{#if found.length === 0}<p class="small muted">{tools.length > 0 ? "No tool matches." : "It has no tools."}</p>{/if}

<style>
  .heading {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 8px;
    min-height: 34px;
    padding: 0 12px;
    background: var(--well);
  }
  .rest {
    padding: 2px 4px;
  }
</style>
