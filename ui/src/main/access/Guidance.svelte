<!-- @component The one thing, if any, that the person has to do for this access to work. -->
<script lang="ts">
  import type { AccessView } from "../../bindings/AccessView";
  import type { Action } from "../../shared/action.svelte";
  import { model } from "../model.svelte";
  import Notice from "../parts/Notice.svelte";
  import { hasEnded } from "../status";
  import EntryTrouble from "./EntryTrouble.svelte";

  const { access, action }: { access: AccessView; action: Action } = $props();

  const { id, name, holder } = $derived(access);
  const app = $derived(model.appOf(access));
  /** The others each have their own way of noticing an edit. */
  const restarts = $derived(app?.mustQuit ?? true);
</script>

{#if hasEnded(access)}
  <Notice tone="caution" title="This access has ended" detail="{name} can't reach your data until you renew it." />
{:else if model.overview.paused}
  <Notice
    tone="caution"
    title="All AI apps are paused"
    detail="Every request is refused until you choose Resume all."
  />
{:else if access.standing === "paused"}
  <Notice tone="caution" title="{name} is paused" detail="Its requests are refused until you choose Resume." />
{:else if holder.kind === "app" && holder.entry.kind !== "present"}
  <EntryTrouble {access} {holder} {action} />
{:else if access.accountEnded}
  <Notice
    tone="caution"
    title="{name} can't reach your prorm account"
    detail="Its token there has ended or was revoked. Choose Renew to give it a new one."
  />
{:else if !access.lastContactAt && (holder.kind === "session" || holder.kind === "minted")}
  <Notice
    tone="neutral"
    title="{name} hasn't signed in yet"
    detail="This page will say Connected once they have reached your Keylend server."
  />
{:else if !access.lastContactAt}
  {const finish = $derived(app?.running === false ? `Open ${name} to finish` : `Quit and reopen ${name} to finish`)}
  <Notice
    tone="neutral"
    title={restarts ? finish : `One more step in ${name}`}
    detail="{restarts ? '' : `${model.toReload(access)} `}This page will say Connected once it has reached Keylend."
  />
{:else if model.awaitingRestart.has(id)}
  <Notice
    tone="neutral"
    title={restarts ? `Quit and reopen ${name}` : `${name} has yet to see this change`}
    detail={restarts ? "It notices this change only when it starts." : model.toReload(access)}
  >
    <button onclick={() => model.awaitingRestart.delete(id)}>Dismiss</button>
  </Notice>
{/if}
