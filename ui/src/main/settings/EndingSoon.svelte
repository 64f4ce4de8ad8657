<!-- @component The same warning as the system's notification, for desktops that show none. One at a time. -->
<script lang="ts">
  import { SvelteSet } from "svelte/reactivity";
  import type { AccessView } from "../../bindings/AccessView";
  import { Action } from "../../shared/action.svelte";
  import { momentOf } from "../dates";
  import { model } from "../model.svelte";
  import { hasEnded, isChangeable, warnedFrom } from "../status";
  import { focusPage } from "./focus";
  import { renewOrOpen } from "./renewing";

  const DISMISSED = "dismissed endings";

  const action = new Action();
  const dismissed = new SvelteSet<string>(localStorage.getItem(DISMISSED)?.split("\n"));
  const keyOf = ({ id, endsAt }: AccessView): string => `${id} ${endsAt}`;
  const ending = $derived(model.overview.accesses.find((access) => isEnding(access) && !dismissed.has(keyOf(access))));

  function isEnding(access: AccessView): boolean {
    return isChangeable(access) && !hasEnded(access) && warnedFrom(access) <= Date.now();
  }

  async function renew(id: string): Promise<void> {
    const renewed = await renewOrOpen(id);
    focusPage();
    if (renewed) model.news = { title: `${renewed.name}'s access is renewed until ${momentOf(renewed.expiresAt)}` };
  }

  function dismiss(access: AccessView): void {
    dismissed.add(keyOf(access));
    const current = model.overview.accesses.map(keyOf).filter((key) => dismissed.has(key));
    localStorage.setItem(DISMISSED, current.join("\n"));
    action.problem = null;
    focusPage();
  }
</script>

{#if ending}
  <aside aria-label="Access that ends soon">
    <p class="small" role="status">
      <strong>{ending.name}'s access ends {momentOf(ending.endsAt)}.</strong>
      {action.problem?.message ?? (ending.endsAt === ending.expiresAt ? "" : "It has gone unused.")}
    </p>
    <button onclick={() => dismiss(ending)}>Let it end</button>
    <button
      class="primary"
      aria-label="Renew {ending.name}'s access"
      aria-disabled={action.busy}
      onclick={() => action.run(() => renew(ending.id))}
    >
      Renew
    </button>
  </aside>
{/if}

<style>
  aside {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 8px;
    padding: 8px 24px;
    border-bottom: 1px solid var(--line);
    background: var(--caution-tint);
  }
  p {
    flex: 1 1 160px;
  }
  @media (max-width: 600px) {
    aside {
      gap: 4px;
      padding: 4px 8px;
    }
    p {
      flex-basis: 100px;
    }
  }
</style>
