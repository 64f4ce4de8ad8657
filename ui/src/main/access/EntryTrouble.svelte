<!-- @component What has become of Keylend's entry in an AI app's settings. It is mended only on request. -->
<script lang="ts">
  import type { AccessView } from "../../bindings/AccessView";
  import type { Holder } from "../../bindings/Holder";
  import type { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Notice from "../parts/Notice.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import { watchForQuit } from "../quitting.svelte";

  const { access, holder, action }: { access: AccessView; holder: Holder & { kind: "app" }; action: Action } = $props();

  const { id, name } = $derived(access);
  const { entry, configPath } = $derived(holder);
  const app = $derived(model.appOf(access));
  const mustQuit = $derived(app !== undefined && app.mustQuit && app.running);
  watchForQuit(() => mustQuit);

  async function repair(): Promise<void> {
    model.showGranted(await model.after(owner.repair(id)));
  }
</script>

{#snippet offer(title: string, cause: string, remedy: string, path?: string)}
  <Notice
    tone="caution"
    {title}
    detail="{cause} {mustQuit ? `Quit ${name} from its menu or tray icon, then choose Repair.` : remedy}"
    {path}
  >
    <button class={{ primary: !mustQuit }} onclick={() => action.run(repair)}>Repair</button>
  </Notice>
{/snippet}

{#if entry.kind === "unreadable"}
  <ProblemNotice problem={{ kind: "config", message: entry.message, path: configPath, line: null }} />
{:else if entry.kind === "missing"}
  {@render offer(
    `Keylend is missing from ${name}'s settings`,
    "It may have saved over them.",
    "Repair puts Keylend back, with the same access.",
  )}
{:else if entry.kind === "moved"}
  {@render offer("Keylend has moved", `${name} still looks for it at ${entry.from}.`, "Repair gives it the new place.")}
{:else if entry.kind === "changed"}
  {@render offer(
    `Keylend's entry in ${name} was changed`,
    "It now starts something else. If you meant that, leave it.",
    "Otherwise, Repair puts Keylend's own command back.",
    configPath,
  )}
{:else if entry.kind === "switched_off"}
  <Notice
    tone="neutral"
    title="Keylend is switched off in {name}"
    detail="To use it again, switch it on in {name}'s list of MCP servers."
    path={configPath}
  />
{/if}
