<script lang="ts">
  import type { SourceView } from "../../bindings/SourceView";
  import { Action } from "../../shared/action.svelte";
  import { ACCOUNT, hostOf } from "../account/describe";
  import SignIn from "../account/SignIn.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Empty from "../parts/Empty.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";
  import Tile from "../parts/Tile.svelte";
  import { adding } from "../servers/adding.svelte";
  import { offerOf } from "../servers/describe";
  import WithheldNotice from "../servers/WithheldNotice.svelte";
  import { describe } from "./describe";

  const action = new Action();
  const { sources, servers, account } = $derived(model.overview);
  let removing: SourceView | null = $state.raw(null);
  let signingIn = $state(false);

  function add(work: () => Promise<unknown>): void {
    model.news = null;
    void action.run(() => model.after(work()));
  }

  async function remove({ name, title }: SourceView): Promise<void> {
    const keptAt = await model.after(owner.removeSource(name));
    const detail = keptAt ? "Keylend kept its file, in case you want it back." : undefined;
    model.news = { title: `${title} was removed`, detail, path: keptAt ?? undefined };
  }
</script>

{#snippet sample()}
  <button disabled={action.busy} onclick={() => add(owner.addSample)}>Add the sample shop</button>
{/snippet}

<Page title="Data" subtitle="An AI app can reach only the data that you choose for it." problem={action.problem}>
  {#if adding.current?.addedAs === null}
    <Notice
      tone="neutral"
      title="{adding.current.name || 'A server'} {adding.wait.busy ? 'is starting' : 'has not been added yet'}"
    >
      <button onclick={() => model.go({ page: "add-server" })}>Show</button>
    </Notice>
  {/if}
  {#each servers.filter(({ withheld }) => withheld > 0) as server (server.name)}<WithheldNotice {server} />{/each}
  {#if sources.length + servers.length > 0 || account}
    <Group>
      {#each sources as source (source.name)}
        <Row title={source.title} detail="{describe(source)}. {model.sharing(source.name)}.">
          {#snippet leading()}<Tile icon={source.missing ? "alert" : "data"} />{/snippet}
          <button
            aria-label="Show file of {source.title}"
            onclick={() => action.run(() => owner.showFile(source.path))}
          >
            Show file
          </button>
          <button aria-label="Remove {source.title}" onclick={() => (removing = source)}>Remove</button>
        </Row>
      {/each}
      {#each servers as server (server.name)}
        {const { name, title } = $derived(server)}
        <Row {title} detail="{offerOf(server)}. {model.sharing(name)}.">
          {#snippet leading()}<Tile icon="plug" />{/snippet}
          <button aria-label="Manage {title}" onclick={() => model.go({ page: "server", name })}>Manage</button>
        </Row>
      {/each}
      {#if account}
        <Row title="prorm account" detail="At {hostOf(account)}. {model.sharing(ACCOUNT)}.">
          {#snippet leading()}<Tile icon="cloud" />{/snippet}
          <button aria-label="Manage prorm account" onclick={() => model.go({ page: "account" })}>Manage</button>
        </Row>
      {/if}
    </Group>
    {#if !sources.some((source) => source.origin === "sample")}<p>{@render sample()}</p>{/if}
  {:else}
    <Empty
      icon="data"
      title="No data yet"
      detail="Add a SQLite file, an MCP server or a prorm account, or try Keylend on a made-up shop."
    >
      {@render sample()}
    </Empty>
  {/if}
  {#snippet footer()}
    {#if !account}<button onclick={() => (signingIn = true)}>Add prorm account…</button>{/if}
    <button onclick={() => adding.open()}>Add a server</button>
    <button class="primary" disabled={action.busy} onclick={() => add(owner.chooseSqliteFile)}>
      Choose a SQLite file…
    </button>
  {/snippet}
</Page>

{#if signingIn}
  <SignIn
    done={() =>
      model.go(
        { page: "account" },
        { title: "Your prorm account was added", detail: "To share it, choose it when you add or edit an AI app." },
      )}
    close={() => (signingIn = false)}
  />
{/if}

{#if removing}
  {const source = $derived(removing)}
  <Confirm
    title="Remove {source.title} from Keylend?"
    detail="AI apps lose access to it at once. {source.origin === 'file'
      ? 'Your file stays where it is.'
      : 'Its file is set aside, not erased.'}"
    verb="Remove"
    confirm={() => action.run(() => remove(source))}
    close={() => (removing = null)}
  />
{/if}
