<!-- @component The window's frame: a body that scrolls, above buttons that never do. It sizes and shows the window. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Problem } from "../bindings/Problem";
  import Logo from "../shared/Logo.svelte";
  import { applyZoom } from "../shared/zoom";
  import { present } from "./commands";

  interface Props {
    title: string;
    notes: string[];
    problem: Problem | null;
    wide?: boolean;
    refuse: () => void;
    banner?: Snippet;
    children: Snippet;
    footer: Snippet;
  }
  const { title, notes, problem, wide = false, refuse, banner, children, footer }: Props = $props();

  let top: HTMLElement;
  let content: HTMLElement;
  let bottom: HTMLElement;

  /** A held Escape must not run through the whole queue unread. */
  let isEscapeDown = false;

  function noteEscape({ key, repeat }: KeyboardEvent): void {
    if (key === "Escape" && !repeat) isEscapeDown = true;
  }

  /** Were the window to go while the key is down, WebKitGTK would take its next press for a repeat. */
  function refuseOnEscape({ key }: KeyboardEvent): void {
    if (key !== "Escape" || !isEscapeDown) return;
    isEscapeDown = false;
    refuse();
  }

  $effect(() => {
    applyZoom();
    const parts = [top, content, bottom];
    const fit = (): void => void present(Math.ceil(parts.reduce((sum, part) => sum + part.offsetHeight, 1)), wide);
    // A hidden page draws no frames, so the observer would stay silent until the window was already showing.
    fit();
    const observer = new ResizeObserver(fit);
    parts.forEach((part) => observer.observe(part));
    return () => observer.disconnect();
  });
</script>

<svelte:window onkeydown={noteEscape} onkeyup={refuseOnEscape} />

<div class="panel" role="alertdialog" aria-modal="true" aria-labelledby="title" aria-describedby="notes">
  <div bind:this={top}>{@render banner?.()}</div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard has to be able to scroll it) -->
  <div class="scroller" role="group" aria-label="The request" tabindex="0">
    <div class="content" bind:this={content}>
      <header class={{ wide }}>
        <Logo size={wide ? 24 : 48} />
        <div>
          <h1 id="title">{title}</h1>
          <ul id="notes" class="small">
            {#each notes as note, index (index)}<li>{note}</li>{/each}
          </ul>
        </div>
      </header>
      {@render children()}
    </div>
  </div>
  <footer bind:this={bottom}>
    {#if problem}<p class="small" role="alert">{problem.message}</p>{/if}
    {@render footer()}
  </footer>
</div>

<style>
  .panel {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
  /* A window that has never been shown may have no width yet, and is about to get this one. */
  @media (max-width: 40px) {
    .panel {
      width: 420px;
    }
  }
  @media (max-width: 300px) {
    header > :global(img) {
      display: none;
    }
  }
  .scroller {
    flex: 1;
    min-height: 0;
    overflow-y: auto;
    outline-offset: -2px;
  }
  .content {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
    padding: 20px 20px 12px;
  }
  header {
    display: flex;
    align-items: flex-start;
    gap: 12px;
    margin-bottom: 4px;
  }
  .wide {
    margin-bottom: 0;
  }
  h1 {
    font-size: 16px;
    line-height: 22px;
  }
  li {
    margin-top: 2px;
  }
  footer {
    display: grid;
    gap: 12px;
    padding: 16px 20px;
    border-top: 1px solid var(--line);
    background: var(--sidebar);
  }
  [role="alert"] {
    color: var(--caution);
  }
</style>
