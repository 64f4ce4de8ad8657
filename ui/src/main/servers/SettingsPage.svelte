<!-- @component A new key, command or address for a server. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { ServerView } from "../../bindings/ServerView";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Page from "../parts/Page.svelte";
  import { LaunchForm } from "./form.svelte";
  import LaunchFields from "./LaunchFields.svelte";
  import { Wait } from "./wait.svelte";
  import Waiting from "./Waiting.svelte";

  const { server }: { server: ServerView } = $props();

  const { name, title, launch } = untrack(() => server);
  const form = new LaunchForm(launch, "saved");
  const wait = new Wait();

  async function save(signIn: boolean): Promise<void> {
    const { route } = model;
    await model.after(owner.relaunchServer(name, form.launch, signIn));
    if (model.route === route) model.go({ page: "server", name }, { title: "Its new settings work, and were saved" });
  }
</script>

<Page title="Change {title}'s settings" subtitle="Nothing changes unless the server answers with the new ones.">
  <Waiting {wait} name={title} signIn={() => wait.run(save, true)} />
  <fieldset disabled={wait.busy}><LaunchFields {form} /></fieldset>
  {#snippet footer()}
    <span class="leading small muted" role="status">{form.lacking}</span>
    <button disabled={wait.busy} onclick={() => model.go({ page: "server", name })}>Back</button>
    <button class="primary" disabled={wait.busy || form.lacking !== null} onclick={() => wait.run(save)}>Save</button>
  {/snippet}
</Page>
