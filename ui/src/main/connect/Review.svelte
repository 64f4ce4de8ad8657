<script lang="ts">
  import type { Summary } from "../../bindings/Summary";
  import type { IconName } from "../../shared/Icon.svelte";
  import { momentOf } from "../dates";
  import Glyph from "../parts/Glyph.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";

  const { summary }: { summary: Summary } = $props();
</script>

{#snippet point(icon: IconName, title: string, detail: string)}
  <Row {title} {detail}>
    {#snippet leading()}<Glyph {icon} />{/snippet}
  </Row>
{/snippet}

<Group>
  <p>{summary.access}</p>
  {@render point(
    "clock",
    `Access ends ${momentOf(summary.endsAt)}`,
    "You can remove it sooner. It also ends after 7 days without use.",
  )}
  {#if summary.privacy}{@render point("send", "Where your data goes", summary.privacy)}{/if}
  {@render point("info", "What Keylend can't control", summary.limits)}
</Group>

<style>
  p {
    padding: 16px;
    font-size: 16px;
    font-weight: 500;
    line-height: 24px;
  }
</style>
