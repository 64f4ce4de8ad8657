<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon, { type IconName } from "../../shared/Icon.svelte";

  const { icon, title, detail, children }: { icon: IconName; title: string; detail: string; children?: Snippet } =
    $props();
</script>

<div>
  <span class="muted"><Icon name={icon} size={40} /></span>
  <h2>{title}</h2>
  <p class="small muted">{detail}</p>
  {@render children?.()}
</div>

<style>
  div {
    display: grid;
    justify-items: center;
    gap: 6px;
    padding-top: min(88px, 12vh);
    text-align: center;
  }
  h2 {
    font-size: 16px;
  }
  p {
    max-width: 320px;
    margin-bottom: 10px;
  }
</style>
