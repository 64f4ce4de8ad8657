<script lang="ts">
  import type { Snippet } from "svelte";
  import { on } from "svelte/events";
  import type { Problem } from "../../bindings/Problem";
  import { takeFocus } from "../../shared/focus";
  import { model } from "../model.svelte";
  import Notice from "./Notice.svelte";
  import ProblemNotice from "./ProblemNotice.svelte";
  import Progress from "./Progress.svelte";

  interface Props {
    title: string;
    subtitle?: string;
    problem?: Problem | null;
    /** Something that the person asked for is waiting on the network. */
    waiting?: boolean;
    /** The page has no room for a notice, and tells the news itself. */
    newsInFooter?: boolean;
    emblem?: Snippet;
    aside?: Snippet;
    children: Snippet;
    /** Buttons that stay in view. */
    footer?: Snippet;
  }
  const {
    title,
    subtitle,
    problem,
    waiting = false,
    newsInFooter = false,
    emblem,
    aside,
    children,
    footer,
  }: Props = $props();

  /** The next screen has a button in the same place, and a double click must not press that too. */
  function ignoreSecondClick(element: HTMLElement): () => void {
    return on(element, "click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
  }
</script>

<main>
  <div class="scroller">
    <header>
      {@render emblem?.()}
      <div>
        <h1 tabindex="-1" {@attach takeFocus}>{title}</h1>
        {#if subtitle}<p class="small muted">{subtitle}</p>{/if}
      </div>
      {@render aside?.()}
    </header>
    {#if model.news && !newsInFooter}
      {const { title, detail, path, problem } = $derived(model.news)}
      <Notice tone="good" {title} {detail} {path} />
      {#if problem}<ProblemNotice {problem} />{/if}
    {/if}
    {#if problem}<ProblemNotice {problem} />{/if}
    {@render children()}
  </div>
  {#if waiting}<div class="waiting card"><Progress /></div>{/if}
  {#if footer}<footer {@attach ignoreSecondClick}>{@render footer()}</footer>{/if}
</main>

<style>
  main {
    --side: max(24px, (100% - 680px) / 2);
    display: flex;
    flex-direction: column;
    position: relative;
  }
  /* It floats, so that no button moves under the pointer. */
  .waiting {
    position: absolute;
    bottom: 68px;
    align-self: center;
    padding: 8px 16px;
    border-radius: 18px;
    box-shadow: 0 4px 16px #00000030;
  }
  .scroller {
    display: grid;
    flex: 1;
    grid-auto-rows: max-content;
    grid-template-columns: minmax(0, 1fr);
    gap: 16px;
    padding: 20px var(--side);
    overflow-y: auto;
    position: relative;
  }
  header {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 12px;
  }
  header div {
    flex: 1 1 150px;
  }
  footer {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: end;
    gap: 8px;
    padding: 12px var(--side);
    border-top: 1px solid var(--line);
  }
  footer :global(button) {
    min-width: 88px;
  }
  footer :global(.leading) {
    margin-right: auto;
  }
</style>
