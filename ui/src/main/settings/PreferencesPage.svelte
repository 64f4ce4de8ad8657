<script lang="ts">
  import { onMount } from "svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Group from "../parts/Group.svelte";
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";
  import { login } from "./login.svelte";

  onMount(() => void login.read());

  /** The switch moves only once the system has taken the change. */
  async function toggle({ currentTarget: box }: { currentTarget: HTMLInputElement }): Promise<void> {
    await login.set(box.checked);
    box.checked = login.isOn === true;
  }
</script>

<Page title="Keylend settings" problem={login.action.problem}>
  <Group title="In the background">
    <Row label title="Start at login" detail="Opens without a window, so it can remind you before access ends.">
      <input type="checkbox" role="switch" checked={login.isOn} disabled={login.isOn === null} onchange={toggle} />
    </Row>
    <Row
      title="Closing this window leaves Keylend running"
      detail="Open Keylend again to get the window back. Quitting stops reminders, sharing and approving for a server. Other AI apps keep their access, and Keylend still opens to ask you before anything is destroyed."
    >
      <button onclick={owner.quit}>Quit Keylend</button>
    </Row>
  </Group>
  <Group title="Stop using Keylend">
    <Row title="Remove every AI app's access" detail="Do this before you uninstall. You'll see what it does first.">
      <button class="danger" onclick={() => model.go({ page: "leaving" })}>Disconnect everything…</button>
    </Row>
  </Group>
  {#await owner.version() then version}<p class="small muted selectable">Keylend {version}</p>{/await}
</Page>
