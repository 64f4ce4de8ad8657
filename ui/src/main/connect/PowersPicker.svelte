<script lang="ts">
  import type { Capability } from "../../bindings/Capability";
  import { listed } from "../../shared/words";
  import { model } from "../model.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import { isWorkbook } from "../sheets/words";
  import type { Draft } from "./draft.svelte";

  const { draft }: { draft: Draft } = $props();

  const CUSTOM = { preset: "custom", title: "Custom", explanation: "Choose each thing yourself." } as const;
  const ON_SERVERS: Partial<Record<Capability, string>> = {
    "data:read": "Also a server's tools that look",
    "data:write": "Also a server's other tools",
  };
  /** Custom's list opens below the fold, so picking it scrolls there. Arriving with it picked does not. */
  let picked = $state(false);

  const readOnly = $derived.by(() => {
    const chosen = model.overview.sources.filter(({ name }) => draft.sources.includes(name));
    const titles = chosen.filter(isWorkbook).map(({ title }) => title);
    if (titles.length > 0)
      return `${listed(titles)} ${titles.length === 1 ? "stays" : "stay"} read-only: Keylend never changes a workbook.`;
    return chosen.some(({ spreadsheet }) => spreadsheet === "folder")
      ? "Any workbooks in a folder stay read-only."
      : null;
  });

  function pick(preset: Draft["preset"]): void {
    picked = true;
    draft.pick(preset);
  }
</script>

<Group title="What it can do">
  {#each [...draft.presets, CUSTOM] as { preset, title, explanation } (preset)}
    {const writes = $derived(draft.preset === preset && draft.capabilities.includes("data:write"))}
    <Row label {title} detail={writes && readOnly ? `${explanation}\n${readOnly}` : explanation}>
      {#snippet leading()}
        <input type="radio" name="preset" checked={draft.preset === preset} onchange={() => pick(preset)} />
      {/snippet}
    </Row>
  {/each}
</Group>

{#if draft.preset === "custom"}
  <div
    {@attach (element) => {
      if (picked) element.scrollIntoView({ block: "nearest" });
    }}
  >
    <Group title="It can">
      {#each draft.offered as { capability, explanation, destructive } (capability)}
        <Row label compact title={explanation} detail={draft.sharesServer ? ON_SERVERS[capability] : undefined}>
          {#snippet leading()}
            <input
              type="checkbox"
              checked={draft.capabilities.includes(capability)}
              onchange={(event) => draft.allow(capability, event.currentTarget.checked)}
            />
          {/snippet}
          {#if destructive}<span class="tag">Can destroy</span>{/if}
        </Row>
      {/each}
    </Group>
  </div>
{/if}

<style>
  div {
    scroll-margin: 16px;
  }
  .tag {
    background: var(--danger-tint);
    color: var(--danger);
  }
</style>
