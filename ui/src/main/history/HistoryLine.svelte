<script lang="ts">
  import type { HistoryItem } from "../../bindings/HistoryItem";
  import type { Outcome } from "../../bindings/Outcome";
  import Icon, { type IconName } from "../../shared/Icon.svelte";
  import { momentOf, timeOf } from "../dates";
  import Glyph from "../parts/Glyph.svelte";
  import type { Tone } from "../status";

  const MARKS: Record<Outcome, [IconName, Tone]> = {
    done: ["check", "neutral"],
    approved: ["shield", "good"],
    waiting: ["clock", "caution"],
    running: ["clock", "neutral"],
    declined: ["blocked", "caution"],
    refused: ["blocked", "caution"],
    failed: ["cross", "caution"],
    withdrawn: ["cross", "neutral"],
    unanswered: ["clock", "neutral"],
    unknown: ["alert", "caution"],
  };

  interface Props {
    item: HistoryItem;
    /** Opens a dialog about the line. */
    ask?: (question: "undo" | "allow") => void;
  }
  const { item, ask }: Props = $props();

  const [icon, tone] = $derived<[IconName, Tone]>(item.byOwner ? ["person", "neutral"] : MARKS[item.outcome]);
  const facts = $derived(
    Object.entries({ Tool: item.tool, Request: item.arguments, Reply: item.detail }).filter(([, value]) => value),
  );
  let lineHeight = $state(40);
  let open = $state(false);
</script>

{#snippet line()}
  <Glyph {icon} {tone} />
  <span class="sentence">{item.sentence}</span>
  {#if item.undo === "undone"}
    <span class="tag muted">Undone</span>
  {:else if item.undo === "available"}
    <span class="room"></span>
  {/if}
  <time class="small muted" datetime={item.at}>{timeOf(item.at)}</time>
{/snippet}

<div class="entry">
  {#if facts.length > 0}
    <details bind:open>
      <summary class="line" bind:offsetHeight={lineHeight}>{@render line()}<Icon name="chevron" size={14} /></summary>
      {#if open}<dl class="selectable">
          {#each facts as [name, value] (name)}
            <dt class="small muted">{name}</dt>
            <dd class="code">{value}</dd>
          {/each}
        </dl>{/if}
    </details>
  {:else}
    <div class="line plain">{@render line()}</div>
  {/if}
  <!-- Laid over the line, since a screen reader may skip a button inside a summary. -->
  {#if item.undo === "available"}<button
      aria-label="Undo: {item.sentence}"
      style:top="{lineHeight / 2}px"
      class="undo"
      onclick={() => ask?.("undo")}
    >
      Undo
    </button>{/if}
  {#if item.offer}
    <p class="extra">
      <button aria-label="Allow this for an hour: {item.sentence}" onclick={() => ask?.("allow")}>
        Allow this for an hour
      </button>
    </p>
  {:else if item.allowedUntil}
    <p class="extra small allowed">Allowed until {momentOf(item.allowedUntil)}. Ask the AI app to try again.</p>
  {/if}
</div>

<style>
  .entry {
    position: relative;
  }
  .extra {
    padding: 0 12px 10px 42px;
  }
  details[open] ~ .extra {
    padding-top: 10px;
  }
  .allowed {
    color: var(--accent);
  }
  .room,
  .undo {
    width: 64px;
  }
  .undo {
    position: absolute;
    right: 102px;
    padding: 0;
    translate: 0 -50%;
  }
  .tag {
    background: var(--selected);
  }
  .line {
    display: flex;
    align-items: center;
    gap: 10px;
    padding: 10px 12px;
    outline-offset: -2px;
  }
  .plain {
    padding-right: 36px;
  }
  summary:hover {
    background: var(--hover);
  }
  .sentence {
    flex: 1;
    overflow: hidden;
  }
  time {
    min-width: 56px;
    text-align: right;
    font-variant-numeric: tabular-nums;
    white-space: nowrap;
  }
  dl {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    gap: 4px 12px;
    padding: 10px 12px 10px 42px;
    overflow: hidden;
    background: var(--well);
  }
  /* Zoomed in, the sentence needs the whole width. */
  @media (width < 600px) {
    .line {
      flex-wrap: wrap;
      justify-content: end;
      row-gap: 2px;
    }
    .sentence {
      flex-basis: calc(100% - 30px);
    }
    .room {
      display: none;
    }
    .undo {
      position: static;
      margin: 0 0 10px 42px;
      translate: none;
    }
    dl {
      padding-left: 12px;
    }
  }
</style>
