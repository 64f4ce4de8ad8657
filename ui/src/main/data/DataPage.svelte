<script lang="ts">
  import type { SourceView } from "../../bindings/SourceView";
  import { Action } from "../../shared/action.svelte";
  import Icon from "../../shared/Icon.svelte";
  import { ACCOUNT, accountTitle, hostOf } from "../account/describe";
  import SignIn from "../account/SignIn.svelte";
  import { owner } from "../commands";
  import { folderOf, MANUAL } from "../documents/describe";
  import { recordsOf } from "../entities/describe";
  import { model } from "../model.svelte";
  import Glyph from "../parts/Glyph.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";
  import Tile from "../parts/Tile.svelte";
  import { adding } from "../servers/adding.svelte";
  import { offerOf } from "../servers/describe";
  import WithheldNotice from "../servers/WithheldNotice.svelte";
  import DropOffer from "../sheets/DropOffer.svelte";
  import { watchBin } from "./bin.svelte";
  import { describe, pauseOf } from "./describe";
  import HostedDialog from "./HostedDialog.svelte";
  import MoreKinds from "./MoreKinds.svelte";

  const action = new Action();
  const { sources, servers, entities, documents, account } = $derived(model.overview);
  const hasData = $derived(model.everySource.length > 0 || account !== null);
  const bin = watchBin();
  let addingHosted = $state(false);
  let signingIn = $state(false);

  function add(work: () => Promise<unknown>): void {
    model.news = null;
    void action.run(() => model.after(work()));
  }

  function showAdded({ name, title }: SourceView, isNew: boolean): void {
    const news = isNew
      ? { title: `${title} was added`, detail: "To share it, choose it when you add or edit an AI app." }
      : { title: `${title} had been added before`, detail: "Its sign-in is now the one that you gave." };
    model.go({ page: "database", name }, news);
  }
</script>

<Page title="Data" subtitle="An AI app can reach only the data that you choose for it." problem={action.problem}>
  {#snippet aside()}
    {#if bin.value?.length}
      <button onclick={() => model.go({ page: "bin" })}><Icon name="bin" size={16} />Bin ({bin.value.length})</button>
    {/if}
  {/snippet}
  {#if adding.current?.addedAs === null}
    <Notice
      tone="neutral"
      title="{adding.current.name || 'A server'} {adding.wait.busy ? 'is starting' : 'has not been added yet'}"
    >
      <button onclick={() => model.go({ page: "add-server" })}>Show</button>
    </Notice>
  {/if}
  {#each servers.filter(({ withheld }) => withheld > 0) as server (server.name)}<WithheldNotice {server} />{/each}
  <DropOffer roomy={!hasData} />
  {#if hasData}
    <Group>
      {#each sources as source (source.name)}
        {const { name, title } = $derived(source)}
        {const facts = $derived([describe(source), pauseOf(source), model.sharing(name)].filter(Boolean))}
        <Row {title} detail="{facts.join('. ')}.">
          {#snippet leading()}<Tile
              icon={source.missing ? "alert" : source.pausedBy ? "pause" : source.spreadsheet ? "sheet" : "data"}
            />{/snippet}
          <button aria-label="Manage {title}" onclick={() => model.go({ page: "database", name })}>Manage</button>
        </Row>
      {/each}
      {#each servers as server (server.name)}
        {const { name, title } = $derived(server)}
        <Row {title} detail="{offerOf(server)}. {model.sharing(name)}.">
          {#snippet leading()}<Tile icon="plug" />{/snippet}
          <button aria-label="Manage {title}" onclick={() => model.go({ page: "server", name })}>Manage</button>
        </Row>
      {/each}
      {#each entities as source (source.name)}
        {const { name, title, outdated } = $derived(source)}
        <Row {title} detail="{recordsOf(source)}. {outdated ? 'Its file has changed. ' : ''}{model.sharing(name)}.">
          {#snippet leading()}<Tile icon="steps" />{/snippet}
          <button aria-label="Manage {title}" onclick={() => model.go({ page: "entities", name })}>Manage</button>
        </Row>
      {/each}
      {#each documents as source (source.name)}
        {const { name, title, missing } = $derived(source)}
        <Row {title} detail="{folderOf(source)}. {model.sharing(name)}.">
          {#snippet leading()}<Tile icon={missing ? "alert" : "page"} />{/snippet}
          <button aria-label="Manage {title}" onclick={() => model.go({ page: "documents", name })}>Manage</button>
        </Row>
      {/each}
      {#if account}
        <Row title={accountTitle(account)} detail="At {hostOf(account)}. {model.sharing(ACCOUNT)}.">
          {#snippet leading()}<Tile icon="cloud" />{/snippet}
          <button aria-label="Manage {accountTitle(account)}" onclick={() => model.go({ page: "account" })}>
            Manage
          </button>
        </Row>
      {/if}
    </Group>
  {/if}
  <MoreKinds {action} {hasData} />
  <div class="others">
    {#if !sources.some((source) => source.origin === "sample")}
      <button disabled={action.busy} onclick={() => add(owner.addSample)}>Add the sample shop</button>
    {/if}
    {#if !account}<button onclick={() => (signingIn = true)}>Add prorm account…</button>{/if}
  </div>
  <Group>
    <Row compact title={MANUAL} detail="Built in, for you and your AI apps">
      {#snippet leading()}<Glyph icon="book" tone="neutral" />{/snippet}
      <button aria-label="Read {MANUAL}" onclick={() => model.go({ page: "manual" })}>Read</button>
    </Row>
  </Group>
  {#snippet footer()}
    <button onclick={() => adding.open()}>Add a server</button>
    <button onclick={() => (addingHosted = true)}>Add PostgreSQL or MySQL…</button>
    <button disabled={action.busy} onclick={() => add(owner.chooseSqliteFile)}> Choose a SQLite file… </button>
  {/snippet}
</Page>

{#if signingIn}
  <SignIn
    done={() =>
      model.go(
        { page: "account" },
        {
          title: `Your ${account ? accountTitle(account) : "account"} was added`,
          detail: "To share it, choose it when you add or edit an AI app.",
        },
      )}
    close={() => (signingIn = false)}
  />
{/if}

{#if addingHosted}<HostedDialog done={showAdded} close={() => (addingHosted = false)} />{/if}

<style>
  .others {
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
  }
</style>
