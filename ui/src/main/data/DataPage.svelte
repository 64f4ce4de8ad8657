<script lang="ts">
  import type { SourceView } from "../../bindings/SourceView";
  import { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Empty from "../parts/Empty.svelte";
  import Group from "../parts/Group.svelte";
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";
  import Tile from "../parts/Tile.svelte";
  import { describe } from "./describe";

  const action = new Action();
  const { sources, accesses } = $derived(model.overview);
  let removing: SourceView | null = $state.raw(null);

  function sharing({ name }: SourceView): string {
    const holders = accesses.filter(({ terms }) => terms.sources.includes(name) && (terms.lock ?? name) === name);
    const names = new Intl.ListFormat("en-GB").format(holders.map((access) => access.name));
    return names ? `Shared with ${names}` : "Not shared";
  }

  function add(adding: () => Promise<unknown>): void {
    model.news = null;
    void action.run(() => model.after(adding()));
  }

  async function remove({ name, title }: SourceView): Promise<void> {
    const keptAt = await model.after(owner.removeSource(name));
    const detail = keptAt ? "Keylend kept its file, in case you want it back." : undefined;
    model.news = { title: `${title} was removed`, detail, path: keptAt ?? undefined };
  }
</script>

<Page title="Data" subtitle="An AI app can reach only the data that you choose for it." problem={action.problem}>
  {#if sources.length > 0}
    <Group>
      {#each sources as source (source.name)}
        <Row title={source.title} detail="{describe(source)}. {sharing(source)}.">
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
    </Group>
  {:else}
    <Empty icon="data" title="No data yet" detail="Add a SQLite file of your own, or try Keylend on a made-up shop." />
  {/if}
  {#snippet footer()}
    {#if !sources.some((source) => source.origin === "sample")}
      <button disabled={action.busy} onclick={() => add(owner.addSample)}>Add the sample shop</button>
    {/if}
    <button class="primary" disabled={action.busy} onclick={() => add(owner.chooseSqliteFile)}>
      Choose a SQLite file…
    </button>
  {/snippet}
</Page>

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
