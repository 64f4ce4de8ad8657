<script lang="ts">
  import type { SourceView } from "../../bindings/SourceView";
  import type { Action } from "../../shared/action.svelte";
  import Icon from "../../shared/Icon.svelte";
  import { owner } from "../commands";
  import { describe, SAMPLE } from "../data/describe";
  import { model } from "../model.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import type { Draft } from "./draft.svelte";

  const { draft, action }: { draft: Draft; action: Action } = $props();

  const { sources } = $derived(model.overview);
  const sample = $derived(sources.find((source) => source.origin === "sample"));
  const chosen = $derived(sources.filter((source) => draft.sources.includes(source.name)));

  function add(adding: () => Promise<SourceView | null>): Promise<void> {
    return action.run(async () => {
      const source = await model.after(adding());
      if (source) draft.share(source.name, true);
    });
  }

  /** The sample is made the first time that it is ticked. */
  async function toggle(source: SourceView | undefined, box: HTMLInputElement): Promise<void> {
    if (source) return draft.share(source.name, box.checked);
    await add(owner.addSample);
    box.checked = sample !== undefined && draft.sources.includes(sample.name);
  }
</script>

{#snippet choice(source: SourceView | undefined)}
  <Row label compact title={source?.title ?? SAMPLE.title} detail={source ? describe(source) : SAMPLE.detail}>
    {#snippet leading()}
      <input
        type="checkbox"
        checked={source !== undefined && draft.sources.includes(source.name)}
        onchange={(event) => toggle(source, event.currentTarget)}
      />
    {/snippet}
  </Row>
{/snippet}

<Group title="Which data">
  {@render choice(sample)}
  {#each sources.filter((source) => source !== sample) as source (source.name)}{@render choice(source)}{/each}
  <div class="more">
    <button class="quiet" disabled={action.busy} onclick={() => add(owner.chooseSqliteFile)}>
      <Icon name="plus" />Choose a SQLite file…
    </button>
    {#if chosen.length > 0}
      <span>
        <label class="small" title="It won't be able to list or create other databases.">
          Lock to one database
          <input
            type="checkbox"
            role="switch"
            checked={draft.lock !== null}
            onchange={(event) => (draft.lock = event.currentTarget.checked ? (chosen[0]?.name ?? null) : null)}
          />
        </label>
      </span>
    {/if}
  </div>
  {#if draft.lock !== null}
    <Row title="Locked to" detail="It can't list, create or use any other database.">
      <select aria-label="Locked to" bind:value={draft.lock}>
        {#each chosen as source (source.name)}<option value={source.name}>{source.title}</option>{/each}
      </select>
    </Row>
  {/if}
</Group>

<style>
  .more {
    display: flex;
    flex-wrap: wrap;
    justify-content: space-between;
    padding: 2px 12px 2px 3px;
  }
  button {
    gap: 12px;
    font-size: 14px;
    outline-offset: -2px;
  }
  label {
    display: flex;
    align-items: center;
    gap: 8px;
    min-height: 32px;
  }
  select {
    max-width: 180px;
    appearance: auto;
  }
</style>
