<!-- @component A lifecycle, drawn across the page if it fits and down it if not. -->
<script lang="ts">
  import type { EntityView } from "../../bindings/EntityView";
  import { counted } from "../../shared/words";
  import { draw, LINE } from "./layout";

  /** Smaller than this its words are hard to read, so it scrolls instead. */
  const LEAST_SCALE = 0.8;

  const { view }: { view: EntityView } = $props();
  const id = $props.id();

  let room = $state(0);
  const across = $derived(draw(view, "LR"));
  const down = $derived(draw(view, "TB"));
  const { width, height, places, arrows } = $derived(across.width <= room || across.width < down.width ? across : down);
  const scale = $derived(Math.max(LEAST_SCALE, Math.min(1, room / width)));
  const scrolls = $derived(width * LEAST_SCALE > room);

  /** The middle of one of `count` lines, from the middle of them all. */
  const offset = (index: number, count: number): number => (index - (count - 1) / 2) * LINE;
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard has to be able to scroll it) -->
<div bind:clientWidth={room} tabindex={scrolls ? 0 : undefined}>
  {#if room > 0}
    <svg
      role="img"
      aria-label="A diagram of {counted(places.length, 'state')}. The same follows in words."
      viewBox="0 0 {width} {height}"
      width={Math.floor(width * scale)}
      height={Math.floor(height * scale)}
    >
      {#each ["plain", "asks"] as kind (kind)}
        <marker
          id="{id}-{kind}"
          class={kind}
          viewBox="0 0 8 8"
          refX="7"
          refY="4"
          markerWidth="6"
          markerHeight="6"
          orient="auto"
        >
          <path d="M0 0 8 4 0 8Z" />
        </marker>
      {/each}
      {#each arrows as { path, asks }, index (index)}
        <path class={["arrow", { asks }]} d={path} marker-end="url(#{id}-{asks ? 'asks' : 'plain'})" />
      {/each}
      {#each arrows as { x, y, width, height, lines, titles, asks }, index (index)}
        <g class={["step", { asks }]} transform="translate({x} {y})">
          <title>{titles.join(", ")}</title>
          <rect x={-width / 2} y={-height / 2} {width} {height} rx="6" />
          {#each lines as { text, isAsking }, line (line)}
            <text class={{ asking: isAsking }} y={offset(line, lines.length)}>{text}</text>
          {/each}
        </g>
      {/each}
      {#each places as { x, y, width, height, state, lines, caption } (state.name)}
        <g class={["state", { initial: state.isInitial }]} transform="translate({x} {y})">
          <title>{state.title}</title>
          <rect x={-width / 2} y={-height / 2} {width} {height} rx="10" />
          {#if state.isFinal}
            <rect x={3 - width / 2} y={3 - height / 2} width={width - 6} height={height - 6} rx="7" />
          {/if}
          {#each lines as text, line (line)}<text y={offset(line, lines.length + 1) - 1}>{text}</text>{/each}
          <text class="caption" y={offset(lines.length, lines.length + 1) + 1}>{caption}</text>
        </g>
      {/each}
    </svg>
  {/if}
</div>
{#if scrolls && room > 0}<p class="small muted">Scroll sideways to see it all.</p>{/if}

<style>
  div {
    overflow-x: auto;
    outline-offset: -2px;
  }
  p {
    padding: 6px 12px;
  }
  svg {
    display: block;
    margin: auto;
  }
  text {
    fill: var(--text);
    font-size: 12px;
    font-weight: 500;
    text-anchor: middle;
    dominant-baseline: central;
  }
  .arrow {
    fill: none;
    stroke: var(--outline);
    stroke-width: 1.4;
  }
  .arrow.asks {
    stroke: var(--caution);
  }
  marker {
    fill: var(--outline);
  }
  marker.asks,
  .asking {
    fill: var(--caution);
  }
  .step rect {
    fill: var(--card);
  }
  .step.asks rect {
    fill: var(--caution-tint);
  }
  .state rect {
    fill: var(--well);
    stroke: var(--outline);
  }
  .initial rect {
    fill: var(--accent-tint);
    stroke: var(--accent);
    stroke-width: 1.5;
  }
  .state text {
    font-size: 13px;
    font-weight: 600;
  }
  .state .caption {
    fill: var(--muted);
    font-size: 12px;
    font-weight: 400;
  }
  @media (forced-colors: active) {
    svg {
      --text: CanvasText;
      --muted: CanvasText;
      --outline: CanvasText;
      --caution: CanvasText;
      --accent: Highlight;
      --card: Canvas;
      --well: Canvas;
      --accent-tint: Canvas;
      --caution-tint: Canvas;
    }
  }
</style>
