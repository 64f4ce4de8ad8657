<!-- @component A row that opens a page. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "../../shared/Icon.svelte";
  import OutsideText from "../../shared/OutsideText.svelte";
  import { reveal } from "../../shared/reveal";
  import { pathOf } from "./describe";

  const { title, slug, open, children }: { title: string; slug: string; open: () => void; children?: Snippet } =
    $props();
</script>

<button onclick={open}>
  <span class="words">
    <span class="names">
      <span class="title"><OutsideText text={reveal(title)} /></span>
      <span class="muted"><OutsideText text={pathOf(slug)} /></span>
    </span>
    {@render children?.()}
  </span>
  <span class="muted"><Icon name="chevron" size={14} /></span>
</button>

<style>
  button {
    display: flex;
    width: 100%;
    padding: 8px 12px;
    border-width: 1px 0 0;
    border-color: var(--line);
    border-radius: 0;
    background-color: transparent;
    box-shadow: none;
    font-weight: 400;
    line-height: 18px;
    text-align: left;
    outline-offset: -2px;
  }
  button:first-child {
    border-top: 0;
  }
  .words {
    display: grid;
    flex: 1;
    gap: 2px;
    overflow: hidden;
  }
  .names {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    column-gap: 8px;
  }
  .title {
    font-size: 14px;
    font-weight: 500;
  }
</style>
