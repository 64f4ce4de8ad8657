<!-- @component A search of a folder, which finds the passages that an AI app's would. -->
<script lang="ts">
  import OutsideText from "../../shared/OutsideText.svelte";
  import { reveal, revealLines } from "../../shared/reveal";
  import { counted } from "../../shared/words";
  import { owner } from "../commands";
  import Group from "../parts/Group.svelte";
  import { Look, type Shelf } from "./looking.svelte";
  import LookStatus from "./LookStatus.svelte";
  import PageLink from "./PageLink.svelte";

  const { name, shelf, open }: { name: string | null; shelf: Shelf; open: (slug: string, passage: string) => void } =
    $props();

  const query = $derived(shelf.query.trim());
  const look = new Look(() => {
    const words = query;
    return (onProgress) => (words ? owner.searchDocuments(name, words, onProgress) : Promise.resolve([]));
  });
  const hits = $derived((!look.reading.problem && look.reading.value) || []);
</script>

<input type="text" aria-label="Words to find" placeholder="Words to find" bind:value={shelf.query} />
<LookStatus {look} />

{#if !query}
  <p class="muted">Type a few words to see the passages that an AI app would find.</p>
{:else if hits.length > 0}
  <Group title="{counted(hits.length, 'passage')}, best first">
    {#each hits as { slug, title, heading, text }, index (index)}
      <PageLink {title} {slug} open={() => open(slug, text)}>
        {#if heading && heading !== title}<span class="muted"><OutsideText text={reveal(heading)} /></span>{/if}
        <span class="passage"><OutsideText text={revealLines(text)} /></span>
      </PageLink>
    {/each}
  </Group>
{:else if look.reading.value && !look.reading.busy && !look.reading.problem}
  <p class="muted" role="status">Nothing was found. Try other words.</p>
{/if}

<style>
  .passage {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
    line-clamp: 3;
  }
  p {
    padding: 32px 0;
    text-align: center;
  }
</style>
