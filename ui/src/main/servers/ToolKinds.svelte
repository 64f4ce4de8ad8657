<!-- @component A server's tools, each with its kind to correct. -->
<script lang="ts">
  import type { ServerDetail } from "../../bindings/ServerDetail";
  import type { ServerTool } from "../../bindings/ServerTool";
  import type { ToolKind } from "../../bindings/ToolKind";
  import type { Action } from "../../shared/action.svelte";
  import type { Reading } from "../../shared/reading.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import { KINDS, LOOSEST_FIRST, tallyOf } from "./describe";
  import ToolList from "./ToolList.svelte";

  const { detail, action }: { detail: Reading<ServerDetail>; action: Action } = $props();

  let loosening: { tool: ServerTool; kind: ToolKind } | null = $state.raw(null);

  function save(tool: ServerTool, kind: ToolKind): void {
    void action.run(async () => {
      if (!detail.value) return;
      detail.value = await model.after(owner.setToolKind(detail.value.server.name, tool.listedName, kind));
    });
  }

  function pick(tool: ServerTool, list: HTMLSelectElement): void {
    const kind = list.value as ToolKind;
    // It shows what is saved, and so stays as it was if the person backs out.
    list.value = tool.kind;
    if (LOOSEST_FIRST.indexOf(kind) < LOOSEST_FIRST.indexOf(tool.kind)) loosening = { tool, kind };
    else save(tool, kind);
  }

  function consequenceOf(tool: ServerTool, kind: ToolKind): string {
    const asking = tool.kind === "changes" ? "Keylend will stop asking you before it runs. " : "";
    const who = kind === "looks" ? "AI apps that may only read will be able to use it too. " : "";
    return `${asking}${who}If it does ${kind === "looks" ? "add, " : ""}change or delete something, nothing will stop it.`;
  }
</script>

{#if detail.value}
  {#if detail.value.tools.length > 0}
    <div class="small">
      <h2>{tallyOf(detail.value.server)}</h2>
      <p class="muted">
        These start as the server's own claims, which Keylend can't check. Correct any that look wrong.
      </p>
    </div>
  {/if}
  <ToolList tools={detail.value.tools}>
    {#snippet control(tool)}
      <select aria-label="Kind of {tool.name}" value={tool.kind} onchange={(event) => pick(tool, event.currentTarget)}>
        {#each LOOSEST_FIRST as kind (kind)}<option value={kind}>{KINDS[kind].title}</option>{/each}
      </select>
    {/snippet}
  </ToolList>
{/if}

{#if loosening}
  {const { tool, kind } = $derived(loosening)}
  <Confirm
    title="Trust that “{tool.name}” only {kind}?"
    detail={consequenceOf(tool, kind)}
    verb={tool.kind === "changes" ? "Stop asking" : "Allow for reading"}
    confirm={() => save(tool, kind)}
    close={() => (loosening = null)}
  />
{/if}
