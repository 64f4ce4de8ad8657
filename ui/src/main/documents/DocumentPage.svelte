<!-- @component One page, as the plain text that an AI app is given. Nothing in it is ever treated as markup. -->
<script lang="ts">
  import OutsideText from "../../shared/OutsideText.svelte";
  import { reveal, revealLines } from "../../shared/reveal";
  import { capitalised } from "../../shared/words";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import { pathOf } from "./describe";
  import { Look, type Shelf } from "./looking.svelte";
  import LookStatus from "./LookStatus.svelte";

  /** A page may be 16 MiB long, which would take the window many seconds to lay out. */
  const PART = 50_000;

  interface Props {
    /** Absent for the manual. */
    folder: string | null;
    slug: string;
    /** What a search found, to be scrolled to. */
    passage?: string;
    shelf: Shelf;
  }
  const { folder, slug, passage, shelf }: Props = $props();

  const look = new Look(() => (onProgress) => owner.documentText(folder, slug, onProgress));
  const page = $derived(look.reading.value?.page);
  const text = $derived(look.reading.value?.text ?? "");
  const found = $derived(passage ? text.indexOf(passage) : -1);
  const parts = $derived(Math.ceil(text.length / PART));
  let part = $derived(Math.floor(Math.max(found, 0) / PART));

  /** The part that is shown: before the passage, in it, and after it. */
  const [before, marked, after] = $derived.by((): [string, string, string] => {
    // Never between the two halves of one character.
    const edge = (at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at);
    const [start, end] = [edge(part * PART), edge((part + 1) * PART)];
    const within = (at: number): number => (found < 0 ? end : Math.min(Math.max(at, start), end));
    const [from, to] = [within(found), within(found + (passage?.length ?? 0))];
    const piece = (first: number, last: number): string => revealLines(text.slice(first, last));
    return [piece(start, from), piece(from, to), piece(to, end)];
  });

  function turn(by: number): void {
    part += by;
    document.querySelector("h1")?.scrollIntoView({ block: "end" });
  }

  function back(): void {
    model.go(folder === null ? { page: "manual", shelf } : { page: "documents", name: folder, shelf });
  }
</script>

<Page title={page ? reveal(page.title) : pathOf(slug)} subtitle={reveal(slug)}>
  <LookStatus {look} />
  {#if page?.problem}<Notice tone="caution" title={capitalised(page.problem)} />{/if}
  {#if text}
    <!-- prettier-ignore -->
    <article class="card selectable"><OutsideText text={before} />{#if marked}<mark {@attach (it) => it.scrollIntoView({ block: "center" })}><OutsideText text={marked} /></mark>{/if}<OutsideText text={after} /></article>
  {:else if page && !page.problem}
    <p class="muted">This page is empty.</p>
  {/if}

  {#snippet footer()}
    <button class="leading" onclick={back}>Back</button>
    {#if parts > 1}
      <span class="small muted" role="status">Part {part + 1} of {parts}</span>
      <button disabled={part === 0} onclick={() => turn(-1)}>Previous part</button>
      <button disabled={part + 1 >= parts} onclick={() => turn(1)}>Next part</button>
    {/if}
  {/snippet}
</Page>

<style>
  article {
    padding: 16px;
    overflow: hidden;
    tab-size: 4;
    white-space: pre-wrap;
  }
  mark {
    background: var(--accent-tint);
    color: inherit;
  }
</style>
