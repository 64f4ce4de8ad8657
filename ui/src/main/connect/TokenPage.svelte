<script lang="ts">
  import type { Issued } from "../../bindings/Issued";
  import { model } from "../model.svelte";
  import CopyButton from "../parts/CopyButton.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";

  const { issued }: { issued: Issued } = $props();
</script>

<Page title="Paste this into {issued.access.name}">
  <Notice
    tone="caution"
    title="This is shown only once"
    detail="It holds a secret token, so treat it like a password. If you lose it, remove this access and set it up again."
  />
  <Group>
    <Row title="Settings" detail="For its list of MCP servers.">
      <CopyButton text={issued.token} label="Copy token only" />
      <CopyButton text={issued.settings} label="Copy settings" />
    </Row>
    <pre class="code selectable">{issued.settings}</pre>
  </Group>
  {#snippet footer()}
    <button class="primary" onclick={() => model.go({ page: "access", id: issued.access.id })}>Done</button>
  {/snippet}
</Page>

<style>
  pre {
    padding: 12px;
    background: var(--well);
    line-height: 16px;
  }
</style>
