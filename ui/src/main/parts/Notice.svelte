<script lang="ts">
  import type { Snippet } from "svelte";
  import { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import type { Tone } from "../status";
  import Glyph from "./Glyph.svelte";

  interface Props {
    tone: Tone;
    title: string;
    detail?: string;
    /** Sentences to list under the detail. */
    points?: string[];
    /** A file that the notice is about, which the person may want to find. */
    path?: string;
    urgent?: boolean;
    children?: Snippet;
  }
  const { tone, title, detail, points = [], path, urgent = false, children }: Props = $props();

  const ICONS = { good: "check", caution: "alert", neutral: "info" } as const;
  const showing = new Action();
</script>

<div class="notice {tone}" role={urgent ? "alert" : "status"}>
  <Glyph icon={ICONS[tone]} {tone} />
  <div class="words">
    <strong>{title}</strong>
    {#if detail}<p class="small selectable">{detail}</p>{/if}
    {#if points.length > 0}
      <ul class="small selectable">
        {#each points as point, index (index)}<li>{point}</li>{/each}
      </ul>
    {/if}
    {#if showing.problem}<p class="small selectable">{showing.problem.message}</p>{/if}
  </div>
  {#if path}<button onclick={() => showing.run(() => owner.showFile(path))}>Show file</button>{/if}
  {@render children?.()}
</div>

<style>
  .notice {
    display: flex;
    flex-wrap: wrap;
    align-items: flex-start;
    gap: 12px;
    padding: 12px;
    border: 1px solid transparent;
    border-radius: 10px;
    background: var(--accent-tint);
  }
  .caution {
    background: var(--caution-tint);
  }
  .neutral {
    background: var(--sidebar);
  }
  .words {
    display: grid;
    flex: 1 1 140px;
    gap: 2px;
  }
  p {
    white-space: pre-line;
  }
  ul {
    padding-left: 18px;
    list-style: disc;
  }
  .notice > :global(button) {
    align-self: center;
  }
</style>
