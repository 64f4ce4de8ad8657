<script lang="ts">
  import type { SourceView } from "../../bindings/SourceView";
  import type { Action } from "../../shared/action.svelte";
  import Icon from "../../shared/Icon.svelte";
  import { ACCOUNT, accountTitle, hostOf } from "../account/describe";
  import SignIn from "../account/SignIn.svelte";
  import { owner } from "../commands";
  import { describe, SAMPLE } from "../data/describe";
  import HostedDialog from "../data/HostedDialog.svelte";
  import { folderOf } from "../documents/describe";
  import EntitiesChoice from "../entities/EntitiesChoice.svelte";
  import { model } from "../model.svelte";
  import Glyph from "../parts/Glyph.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import { adding } from "../servers/adding.svelte";
  import ServerChoice from "../servers/ServerChoice.svelte";
  import { intake } from "../sheets/intake.svelte";
  import TablesDialog from "../tables/TablesDialog.svelte";
  import { extentOf } from "../tables/ticks";
  import type { Draft } from "./draft.svelte";
  import Narrowing from "./Narrowing.svelte";

  const { draft, action }: { draft: Draft; action: Action } = $props();

  const { sources, servers, entities, documents, account } = $derived(model.overview);
  const sample = $derived(sources.find((source) => source.origin === "sample"));
  let signingIn = $state(false);
  let addingHosted = $state(false);
  let narrowing: SourceView | null = $state.raw(null);

  function add(work: () => Promise<SourceView | null>): Promise<void> {
    return action.run(async () => {
      const source = await model.after(work());
      if (source) draft.share(source.name, true);
    });
  }

  function addServer(): void {
    const back = { ...model.route, draft };
    adding.open(back);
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
    {#if source && draft.sources.includes(source.name)}
      {const extent = $derived(extentOf(draft.shown.get(source.name)))}
      <button class="quiet tables" aria-label="Tables of {source.title}: {extent}" onclick={() => (narrowing = source)}>
        {extent}…
      </button>
    {/if}
  </Row>
{/snippet}

<Group title="Which data">
  {@render choice(sample)}
  {#each sources.filter((source) => source !== sample) as source (source.name)}{@render choice(source)}{/each}
  {#each servers as server (server.name)}<ServerChoice {server} {draft} />{/each}
  {#each entities as source (source.name)}<EntitiesChoice {source} {draft} />{/each}
  {#each documents as source (source.name)}
    <Row label compact title={source.title} detail={folderOf(source)}>
      {#snippet leading()}
        <input
          type="checkbox"
          checked={draft.sources.includes(source.name)}
          onchange={(event) => draft.share(source.name, event.currentTarget.checked)}
        />
      {/snippet}
    </Row>
  {/each}
  {#if account}
    <Row label compact title={accountTitle(account)} detail="At {hostOf(account)}">
      {#snippet leading()}
        <input
          type="checkbox"
          checked={draft.sharesAccount}
          onchange={(event) => draft.share(ACCOUNT, event.currentTarget.checked)}
        />
      {/snippet}
    </Row>
  {/if}
  <Row title="Add a spreadsheet" detail="You can drop it here">
    {#snippet leading()}<Glyph icon="sheet" />{/snippet}
    <button onclick={() => intake.choose(false)}>Choose spreadsheets…</button>
    <button onclick={() => intake.choose(true)}>Choose a folder…</button>
  </Row>
  <Narrowing {draft}>
    <button class="quiet" disabled={action.busy} onclick={() => add(owner.chooseSqliteFile)}>
      <Icon name="plus" />Choose a SQLite file…
    </button>
    <button class="quiet" onclick={() => (addingHosted = true)}><Icon name="plus" />Add PostgreSQL or MySQL…</button>
    <button class="quiet" onclick={addServer}><Icon name="plus" />Add a server</button>
    <button class="quiet" onclick={() => intake.chooseDocuments()}><Icon name="plus" />Add documents…</button>
    {#if !account}
      <button class="quiet" onclick={() => (signingIn = true)}><Icon name="plus" />Add prorm account…</button>
    {/if}
  </Narrowing>
</Group>

{#if signingIn}<SignIn done={() => draft.share(ACCOUNT, true)} close={() => (signingIn = false)} />{/if}
{#if addingHosted}
  <HostedDialog done={({ name }) => draft.share(name, true)} close={() => (addingHosted = false)} />
{/if}
{#if narrowing}<TablesDialog source={narrowing} {draft} close={() => (narrowing = null)} />{/if}

<style>
  button {
    gap: 10px;
    outline-offset: -2px;
  }
  .tables {
    margin: -2px -8px -2px 0;
  }
</style>
