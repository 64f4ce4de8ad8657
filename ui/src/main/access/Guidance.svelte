<!-- @component The one thing, if any, that the person has to do for this access to work. -->
<script lang="ts">
  import type { AccessView } from "../../bindings/AccessView";
  import type { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Notice from "../parts/Notice.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import { hasEnded } from "../status";

  const { access, action }: { access: AccessView; action: Action } = $props();

  const { id, name, holder } = $derived(access);
  const running = $derived(model.appOf(access)?.running ?? false);

  async function repair(): Promise<void> {
    model.showGranted(await model.after(owner.repair(id)));
  }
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
{:else if holder.kind === "app" && holder.entry.kind === "unreadable"}
  <ProblemNotice problem={{ kind: "config", message: holder.entry.message, path: holder.configPath, line: null }} />
{:else if holder.kind === "app" && holder.entry.kind === "missing"}
  <Notice
    tone="caution"
    title="Keylend is missing from {name}'s settings"
    detail={running
      ? `It may have saved over them. Quit ${name} from its menu or tray icon, then choose Repair.`
      : "It may have saved over them. Repair puts Keylend back, with the same access."}
  >
    <button class={{ primary: !running }} onclick={() => action.run(repair)}>Repair</button>
  </Notice>
{:else if access.accountEnded}
  <Notice
    tone="caution"
    title="{name} can't reach your prorm account"
    detail="Its token there has ended or was revoked. Choose Renew to give it a new one."
  />
{:else if !access.lastContactAt}
  <Notice
    tone="neutral"
    title={running || holder.kind !== "app" ? `Quit and reopen ${name} to finish` : `Open ${name} to finish`}
    detail="This page will say Connected once it has reached Keylend."
  />
{:else if model.awaitingRestart.has(id)}
  <Notice tone="neutral" title="Quit and reopen {name}" detail="It notices this change only when it starts.">
    <button onclick={() => model.awaitingRestart.delete(id)}>Dismiss</button>
  </Notice>
{/if}
