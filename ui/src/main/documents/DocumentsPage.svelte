<!-- @component A folder of documents or, with no `source`, Keylend's manual. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { DocumentsView } from "../../bindings/DocumentsView";
  import { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import RemoveSource from "../data/RemoveSource.svelte";
  import Sharing from "../data/Sharing.svelte";
  import { model } from "../model.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";
  import Segments from "../parts/Segments.svelte";
  import Tile from "../parts/Tile.svelte";
  import { MANUAL } from "./describe";
  import { Shelf } from "./looking.svelte";
  import Pages from "./Pages.svelte";
  import Search from "./Search.svelte";

  const { source, resumed }: { source?: DocumentsView; resumed?: Shelf } = $props();

  const shelf = untrack(() => resumed ?? new Shelf());
  const action = new Action();
  const name = $derived(source?.name ?? null);
  const tabs: { value: Shelf["tab"]; title: string }[] = $derived([
    { value: "pages", title: "Pages" },
    { value: "search", title: "Search" },
    ...(name === null ? [] : [{ value: "sharing" as const, title: "Sharing" }]),
  ]);

  async function publish(name: string, { currentTarget: box }: { currentTarget: HTMLInputElement }): Promise<void> {
    await action.run(() => model.after(owner.setDocumentsPublic(name, box.checked)));
    box.checked = source?.public === true;
  }

  function open(slug: string, passage?: string): void {
    model.go({ page: "document", folder: name, slug, passage, shelf });
  }
</script>

<Page
  title={source?.title ?? MANUAL}
  subtitle={source
    ? `Documents in ${source.place}. ${model.sharing(source.name)}.`
    : "Built in, so that an AI app can answer your questions about Keylend."}
  problem={action.problem}
>
  {#snippet emblem()}<Tile icon={source ? "page" : "book"} size={44} />{/snippet}

  {#if source?.missing}
    <Notice
      tone="caution"
      title="Its folder has been moved or deleted"
      detail="Put the folder back where it was. Or remove it here, and add it from its new place."
    />
  {:else}
    <Segments label="Show" options={tabs} bind:chosen={shelf.tab} />
    {#if shelf.tab === "pages"}
      <Pages {name} {shelf} {open} />
    {:else if shelf.tab === "search"}
      <Search {name} {shelf} {open} />
    {:else if name !== null}
      <Sharing {name} {action} />
      <Group>
        <Row
          label
          title="Public"
          detail="While you share with other apps, anything that can reach Keylend's address can read these, with no token."
        >
          <input type="checkbox" role="switch" checked={source?.public} onchange={(event) => publish(name, event)} />
        </Row>
      </Group>
      <p class="small muted">
        Markdown and text files in the folder and its subfolders are shared, including those that you save there later.
        Hidden files are not, and nothing is ever changed.
      </p>
    {/if}
  {/if}

  {#snippet footer()}
    {#if source}
      <RemoveSource {source} {action} fate="Your files stay where they are." />
      {#if !source.missing}
        <button onclick={() => action.run(() => owner.showFile(source.path))}>Show folder</button>
      {/if}
    {:else}
      <button class="leading" onclick={() => model.go({ page: "data" })}>Back to Data</button>
    {/if}
  {/snippet}
</Page>
