<!-- @component Text for another program, under the buttons that copy it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Group from "./Group.svelte";
  import Row from "./Row.svelte";

  const { title, detail, text, children }: { title: string; detail: string; text: string; children: Snippet } =
    $props();
</script>

<Group>
  <Row {title} {detail}>{@render children()}</Row>
  <pre class="code selectable">{text}</pre>
</Group>

<style>
  pre {
    padding: 12px;
    background: var(--well);
    line-height: 16px;
  }
</style>
