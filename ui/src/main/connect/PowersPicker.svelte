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
  const ON_ENTITIES: Partial<Record<Capability, string>> = {
    "data:read": "Also records",
    "data:write": "Also creating records and taking their steps",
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

  /** What the chosen pick would leave out of what is ticked, or lack. */
  const caveat = $derived.by(() => {
    if (draft.capabilities.includes("data:write") && readOnly) return readOnly;
    if (draft.isHosted) return null;
    if (draft.preset === "docs" && !draft.sharesDocuments && !draft.sharesAccount)
      return "No folder of documents is ticked above, so it gets only Keylend's manual.";
    return draft.sharesDocuments && !draft.capabilities.includes("docs:read")
      ? "It can't read the documents that you ticked without “Read documentation”."
      : null;
  });

  /** What else a capability covers, among the chosen data. */
  function reachOf(capability: Capability): string | undefined {
    if (capability === "docs:read" && draft.sharesDocuments) return "Your ticked documents, and Keylend's manual";
    const more = [draft.sharesServer && ON_SERVERS[capability], draft.sharesEntities && ON_ENTITIES[capability]];
    return more.filter(Boolean).join(". ") || undefined;
  }

  function pick(preset: Draft["preset"]): void {
    picked = true;
    draft.pick(preset);
  }
</script>

<Group title="What it can do">
  {#each [...draft.presets, CUSTOM] as { preset, title, explanation } (preset)}
    <Row label {title} detail={draft.preset === preset && caveat ? `${explanation}\n${caveat}` : explanation}>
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
        <Row label compact title={explanation} detail={reachOf(capability)}>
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
