<script lang="ts">
  import type { Hosted } from "../../bindings/Hosted";
  import type { Issued } from "../../bindings/Issued";
  import { model } from "../model.svelte";
  import CopyButton from "../parts/CopyButton.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import Pasteable from "../parts/Pasteable.svelte";
  import RemoteSettings from "../sharing/RemoteSettings.svelte";

  const { issued, remote }: { issued: Issued; remote?: Hosted | null } = $props();
</script>

<Page title="Paste this into {issued.access.name}">
  <Notice
    tone="caution"
    title="This is shown only once"
    detail="It holds a secret token, so treat it like a password. If you lose it, remove this access and set it up again."
  />
  {#if remote}
    <Pasteable title="Token" detail="If it asks for one." text={issued.token}>
      <CopyButton text={issued.token} label="Copy token" />
    </Pasteable>
    <RemoteSettings hosted={remote} />
  {:else}
    <Pasteable title="Settings" detail="For its list of MCP servers." text={issued.settings}>
      <CopyButton text={issued.token} label="Copy token only" />
      <CopyButton text={issued.settings} label="Copy settings" />
    </Pasteable>
  {/if}
  {#snippet footer()}
    <button class="primary" onclick={() => model.go({ page: "access", id: issued.access.id })}>Done</button>
  {/snippet}
</Page>
