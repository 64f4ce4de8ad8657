<script lang="ts">
  import type { SharingView } from "../../bindings/SharingView";
  import { Action } from "../../shared/action.svelte";
  import { Reading } from "../../shared/reading.svelte";
  import { listed } from "../../shared/words";
  import { owner } from "../commands";
  import { Shelf } from "../documents/looking.svelte";
  import { model } from "../model.svelte";
  import CopyButton from "../parts/CopyButton.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";
  import EnrolDialog from "./EnrolDialog.svelte";
  import RemoteSettings from "./RemoteSettings.svelte";

  const action = new Action();
  const sharing = new Reading<SharingView>();
  const url = $derived(sharing.value?.url ?? null);
  const published = $derived(model.overview.documents.filter((folder) => folder.public).map(({ title }) => title));
  let isEnrolling = $state(false);
  const load = (): Promise<void> => sharing.load(owner.sharing("YOUR_TOKEN"));

  $effect(() => {
    // It may stop by itself.
    void model.revision;
    void load();
  });

  /** The switch moves only once the server has started or been told to stop. */
  async function toggle({ currentTarget: box }: { currentTarget: HTMLInputElement }): Promise<void> {
    await action.run(() => owner.setSharing(box.checked).then(load));
    box.checked = url !== null;
  }
</script>

<Page
  title="Share with other apps"
  subtitle="For an AI app that asks for an address instead of starting Keylend itself."
  problem={action.problem ?? sharing.value?.problem ?? sharing.problem}
>
  {#if model.overview.lockedDown}
    <Notice
      tone="caution"
      title="Sharing is locked down"
      detail="Every app that comes by address is refused. Remove any access that you distrust before you lift it."
    >
      <button onclick={() => action.run(() => model.after(owner.liftLockdown()))}>Lift lockdown</button>
    </Notice>
  {/if}
  <Group>
    <Row
      label
      title="Share with other apps"
      detail="Only apps on this computer can reach it, and only while Keylend is running. Deleting still asks you."
    >
      <input type="checkbox" role="switch" checked={url !== null} disabled={!sharing.value} onchange={toggle} />
    </Row>
    {#if url}
      <Row title="Address" detail={url}><CopyButton text={url} label="Copy address" /></Row>
      <Row
        title="Each app needs a token"
        detail="Without one it can read only {listed(['Keylend’s manual', ...published])}."
      >
        <button class="primary" onclick={() => model.go({ page: "connect", appId: null, byAddress: true })}>
          Make a token…
        </button>
      </Row>
    {/if}
  </Group>
  {#if sharing.value?.settings}<RemoteSettings hosted={sharing.value.settings} />{/if}
  <Group>
    <Row title="Sharing with other computers" detail="That needs a certificate, and is set up from a terminal.">
      <button
        onclick={() => model.go({ page: "document", folder: null, slug: "keylend/serving.md", shelf: new Shelf() })}
      >
        Read how
      </button>
    </Row>
    <Row title="Look after a Keylend server" detail="Approve its requests, and see who uses it, from this computer.">
      <button onclick={() => (isEnrolling = true)}>Paste a ticket…</button>
    </Row>
  </Group>
</Page>

{#if isEnrolling}<EnrolDialog close={() => (isEnrolling = false)} />{/if}
