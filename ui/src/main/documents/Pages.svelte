<!-- @component A folder's pages: the first of those that fit the filter. -->
<script lang="ts">
  import { capitalised, counted } from "../../shared/words";
  import { owner } from "../commands";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import { Look, type Shelf } from "./looking.svelte";
  import LookStatus from "./LookStatus.svelte";
  import PageLink from "./PageLink.svelte";

  const { name, shelf, open }: { name: string | null; shelf: Shelf; open: (slug: string) => void } = $props();

  const look = new Look(() => {
    const { filter, onlyTroubled } = shelf;
    return (onProgress) => owner.documentPages(name, filter, onlyTroubled, onProgress);
  });
  const list = $derived(look.reading.problem ? null : look.reading.value);
</script>

<input
  type="text"
  aria-label="Filter pages"
  placeholder="Filter by title or file name"
  spellcheck="false"
  bind:value={shelf.filter}
/>
<LookStatus {look} />

{#if list}
  {const { pages, total, troubled } = $derived(list)}
  {#if troubled > 0 || shelf.onlyTroubled}
    <Notice tone="caution" title="{counted(troubled, 'page')} can't be read properly">
      <button onclick={() => (shelf.onlyTroubled = !shelf.onlyTroubled)}>
        {shelf.onlyTroubled ? "Show all pages" : "Show which"}
      </button>
    </Notice>
  {/if}
  {#if total > 0}
    <Group
      title={pages.length < total
        ? `The first ${pages.length} of ${counted(total, "page")}. Use the filter to find the others.`
        : counted(total, "page")}
    >
      {#each pages as { slug, title, problem } (slug)}
        <PageLink {title} {slug} open={() => open(slug)}>
          {#if problem}<span>{capitalised(problem)}</span>{/if}
        </PageLink>
      {/each}
    </Group>
  {:else}
    <p class="muted" role="status">
      {shelf.filter.trim() || shelf.onlyTroubled ? "No page matches." : "The folder has no Markdown or text files now."}
    </p>
  {/if}
{/if}

<style>
  span {
    color: var(--caution);
  }
  p {
    padding: 32px 0;
    text-align: center;
  }
</style>
