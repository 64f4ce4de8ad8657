<script lang="ts">
  import { onMount } from "svelte";
  import type { ServerView } from "../../bindings/ServerView";
  import { Action } from "../../shared/action.svelte";
  import { listed } from "../../shared/words";
  import { owner } from "../commands";
  import Sharing from "../data/Sharing.svelte";
  import { model } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Group from "../parts/Group.svelte";
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";
  import Tile from "../parts/Tile.svelte";
  import { offerOf } from "./describe";
  import { watchServer } from "./detail.svelte";
  import ToolKinds from "./ToolKinds.svelte";
  import { Wait } from "./wait.svelte";
  import Waiting from "./Waiting.svelte";
  import WithheldNotice from "./WithheldNotice.svelte";

  /** `checkNow` is for arriving from a check that found it not working. */
  const { server, checkNow = false }: { server: ServerView; checkNow?: boolean } = $props();

  const { name, title, launch } = $derived(server);
  const action = new Action();
  const wait = new Wait();
  const detail = watchServer(() => name);
  /** What removing it would mean, while that is being asked. */
  let removing: string | null = $state(null);

  function look(work: () => Promise<string | null>, signIn = false): void {
    const { route } = model;
    model.news = null;
    void wait.run(async () => model.tell(route, await model.after(work())), signIn);
  }

  function check(): void {
    look(async () => ((await owner.checkServer(name)).withheld.length > 0 ? null : `${title} works, and is unchanged`));
  }

  onMount(() => {
    if (checkNow) check();
  });

  function signIn(): void {
    look(() => owner.relaunchServer(name, null, true).then(() => `Signed in to ${title}`), true);
  }

  async function askToRemove(): Promise<void> {
    const apps = listed([...new Set(await owner.movedFrom(name))].map((id) => model.app(id)?.name ?? id));
    removing = [
      "AI apps lose its tools at once. Nothing that it holds is deleted.",
      apps && `It was moved from ${apps}, and goes back there only if you choose Put back.`,
      !apps && server.usesKeychain && "Keylend forgets its keys.",
    ]
      .filter(Boolean)
      .join(" ");
  }

  async function remove(): Promise<void> {
    await owner.removeSource(name);
    model.go({ page: "data" }, { title: `${title} was removed` });
    await model.refresh();
  }
</script>

<Page {title} subtitle="{offerOf(server)}." problem={action.problem ?? detail.problem}>
  {#snippet emblem()}<Tile icon="plug" size={44} />{/snippet}

  <Waiting {wait} name={title} {signIn} />
  {#if server.withheld > 0}<WithheldNotice {server} />{/if}

  <Group>
    <Row title={launch.kind === "command" ? "Runs on this computer" : "Reached at an address"} detail={server.place}>
      <button disabled={wait.busy} onclick={() => model.go({ page: "server-settings", name })}>Change settings</button>
    </Row>
  </Group>
  <Sharing name={server.name} {action} />
  <ToolKinds {detail} {action} />

  {#snippet footer()}
    <button class="danger leading" disabled={wait.busy} onclick={() => action.run(askToRemove)}>Remove server</button>
    {#if server.signedIn}<button disabled={wait.busy} onclick={signIn}>Sign in again</button>{/if}
    <button disabled={wait.busy} onclick={check}>Check now</button>
  {/snippet}
</Page>

{#if removing}
  <Confirm
    title="Remove {title} from Keylend?"
    detail={removing}
    verb="Remove"
    confirm={() => action.run(remove)}
    close={() => (removing = null)}
  />
{/if}
