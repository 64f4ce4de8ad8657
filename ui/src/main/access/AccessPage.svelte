<script lang="ts">
  import type { AccessView } from "../../bindings/AccessView";
  import type { Choices } from "../../bindings/Choices";
  import { Action } from "../../shared/action.svelte";
  import { ACCOUNT, NOT_TOLD } from "../account/describe";
  import { TokenLimit } from "../account/limit.svelte";
  import LimitQuestion from "../account/LimitQuestion.svelte";
  import { owner } from "../commands";
  import { daysOf, momentOf } from "../dates";
  import ImportOffer from "../import/ImportOffer.svelte";
  import { model } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Group from "../parts/Group.svelte";
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";
  import Tile from "../parts/Tile.svelte";
  import WithheldNotice from "../servers/WithheldNotice.svelte";
  import { hasEnded, iconOf, isChangeable, reaches, statusOf } from "../status";
  import SeenTables from "../tables/SeenTables.svelte";
  import { endingOf, sentenceOf } from "./describe";
  import ExactTools from "./ExactTools.svelte";
  import Extras from "./Extras.svelte";
  import Guidance from "./Guidance.svelte";
  import StatusPill from "./StatusPill.svelte";
  import TryIt from "./TryIt.svelte";

  const { access, choices }: { access: AccessView; choices: Choices } = $props();

  const action = new Action();
  const limit = new TokenLimit(action);
  /** What removing it would mean, while that is being asked. */
  let removing: string | null = $state(null);

  const { id, name, holder, standing, lastUsedAt } = $derived(access);
  const app = $derived(model.appOf(access));
  const changed = $derived(
    model.overview.servers.filter(({ name, withheld }) => withheld > 0 && reaches(access, name)),
  );
  const changeable = $derived(isChangeable(access));
  const presetTitle = $derived(choices.presets.find(({ preset }) => preset === access.preset)?.title ?? "Custom");
  const ended = $derived(hasEnded(access));
  const hasExtras = $derived(access.extras.length > 0 && !ended);

  async function renew(): Promise<void> {
    const { expiresAt } = await model.after(owner.renew(id));
    model.news = { title: `Renewed until ${momentOf(expiresAt)}` };
  }

  async function askToRemove(): Promise<void> {
    // Access can be removed even while the app's settings can't be read.
    const servers = app && (await owner.appServers(app.id).catch(() => null));
    const entry = app ? ", and Keylend takes itself out of the app's settings" : "";
    const moved = servers?.moved.length ? " It loses the servers that you moved, unless you put them back." : "";
    const lent = holder.kind === "session" ? ", with every token that it made" : "";
    removing = `It stops at once${entry}${lent}. Your data and History stay as they are.${moved}`;
  }

  async function remove(): Promise<void> {
    const removed = await model.after(owner.revoke(id));
    const detail = removed.revocationPending ? `It has stopped on this computer, but ${NOT_TOLD}` : undefined;
    model.goHome({ title: `${removed.name} no longer has access`, detail, problem: removed.entryLeft });
  }
</script>

<Page title={name} problem={action.problem} waiting={action.busy && access.terms.sources.includes(ACCOUNT)}>
  {#snippet emblem()}<Tile icon={iconOf(access)} size={44} />{/snippet}
  {#snippet aside()}<StatusPill status={statusOf(access, model.overview.paused)} />{/snippet}

  <Guidance {access} {action} />
  {#each changed as server (server.name)}<WithheldNotice {server} />{/each}

  {#if hasExtras}<Extras {access} {action} />{/if}

  <Group title={hasExtras ? "Usual access" : "Access"}>
    <Row title={sentenceOf(access, model.overview.paused)} detail={presetTitle}>
      {#if changeable}<button onclick={() => model.go({ page: "edit", id })}>Edit</button>{/if}
    </Row>
    <Row
      title={endingOf(access)}
      detail={changeable ? `Renewing gives it ${daysOf(access.terms.days)} from now.` : undefined}
    >
      {#if changeable}<button
          class={{ primary: ended || access.accountEnded }}
          onclick={() => limit.run(access.terms, id, renew)}
        >
          Renew
        </button>{/if}
    </Row>
    <Row title={lastUsedAt ? `Last used ${momentOf(lastUsedAt)}` : "Not used yet"}>
      <button onclick={() => model.go({ page: "history", tokenId: id })}>Show its History</button>
    </Row>
    <ExactTools tools={access.tools} />
  </Group>

  {#each Object.entries(access.terms.shown) as [source, shown] (source)}
    {#if reaches(access, source)}<SeenTables title={model.database(source)?.title ?? source} {shown} />{/if}
  {/each}

  {#if holder.kind !== "session"}<TryIt {access} {action} />{/if}
  <!-- Last, since it arrives a moment later and would move whatever is below it. -->
  {#if app && holder.kind === "app"}<ImportOffer {app} configPath={holder.configPath} />{/if}

  {#snippet footer()}
    <button class="danger leading" onclick={askToRemove}>Remove access</button>
    {#if !ended}
      {const paused = $derived(standing === "paused")}
      <button class={{ primary: paused }} onclick={() => action.run(() => model.after(owner.setPaused(id, !paused)))}>
        {paused ? "Resume" : "Pause"}
      </button>
    {/if}
  {/snippet}
</Page>

<LimitQuestion {limit} />

{#if removing}
  <Confirm
    title="Remove {name}'s access?"
    detail={removing}
    verb="Remove access"
    confirm={() => action.run(remove)}
    close={() => (removing = null)}
  />
{/if}
