<script lang="ts">
  import type { Hosted } from "../../bindings/Hosted";
  import { model } from "../model.svelte";
  import CopyButton from "../parts/CopyButton.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import Pasteable from "../parts/Pasteable.svelte";
  import RemoteSettings from "../sharing/RemoteSettings.svelte";

  const { name, hosted }: { name: string; hosted: Hosted } = $props();
</script>

<Page title="Paste one of these into {name}">
  <Notice
    tone="caution"
    title="This is shown only once"
    detail="Treat it like a password. If you lose it, revoke it on your prorm account's page and make another."
  />
  <Pasteable title="Token" detail="If it asks for one." text={hosted.token}>
    <CopyButton text={hosted.token} label="Copy token" />
  </Pasteable>
  <RemoteSettings {hosted} />
  {#snippet footer()}
    <button class="primary" onclick={() => model.go({ page: "account" })}>Done</button>
  {/snippet}
</Page>
