<!-- @component The last rows of the data picker: the lock to one database, and the team. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { AccountChoices } from "../../bindings/AccountChoices";
  import type { Terms } from "../../bindings/Terms";
  import { Reading } from "../../shared/reading.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Progress from "../parts/Progress.svelte";
  import Row from "../parts/Row.svelte";
  import type { Draft } from "./draft.svelte";

  type Lock = Pick<Terms, "lock" | "accountLock">;

  /** `children` share the switch's row. */
  const { draft, children }: { draft: Draft; children?: Snippet } = $props();

  const reading = new Reading<AccountChoices>();
  const narrowsAccount = $derived(draft.sharesAccount && model.overview.account?.managesTokens === true);
  const { resources, teams } = $derived((narrowsAccount && reading.value) || { resources: [], teams: [] });

  const load = (): void => void reading.load(owner.accountChoices());
  $effect(() => {
    if (narrowsAccount) load();
  });

  const keyOf = ({ lock, accountLock }: Lock): string =>
    accountLock ? `${accountLock.kind}:${accountLock.id}` : (lock ?? "");
  const locked = $derived(keyOf(draft));
  const locks = $derived([
    ...model.everySource
      .filter(({ name }) => draft.sources.includes(name))
      .map(({ name, title }) => ({ title, lock: name, accountLock: null })),
    ...resources.map(({ kind, id, name }) => ({
      title: `${name} (prorm ${kind})`,
      lock: null,
      accountLock: { kind, id },
    })),
  ]);
  const noun = $derived.by(() => {
    if (draft.sharesEntities || draft.sharesDocuments) return "set of data";
    if (draft.sharesServer) return "database or server";
    const areSheets = draft.sources.length > 0 && draft.sources.every((name) => model.database(name)?.spreadsheet);
    return areSheets ? "spreadsheet" : "database";
  });

  function lockTo(choice: Lock | undefined): void {
    draft.lock = choice?.lock ?? null;
    draft.accountLock = choice?.accountLock ?? null;
  }
</script>

<div class="more">
  {@render children?.()}
  {#if narrowsAccount && reading.busy}
    <span class="end"><Progress /></span>
  {:else if locks.length > 0 || locked}
    <label class="end small" title="It won't be able to list or create other databases.">
      Lock to one {noun}
      <input
        type="checkbox"
        role="switch"
        checked={locked !== ""}
        onchange={(event) => lockTo(event.currentTarget.checked ? locks[0] : undefined)}
      />
    </label>
  {/if}
</div>

{#if narrowsAccount && reading.problem}
  <Row title="Your prorm databases and teams couldn't be listed" detail={reading.problem.message}>
    <button onclick={load}>Try again</button>
  </Row>
{/if}

{#if locked}
  <Row title="Locked to" detail="It can't list, create or use any other {noun}.">
    <select aria-label="Locked to" bind:value={() => locked, (key) => lockTo(locks.find((one) => keyOf(one) === key))}>
      {#each locks as choice (keyOf(choice))}<option value={keyOf(choice)}>{choice.title}</option>{/each}
      {#if !locks.some((choice) => keyOf(choice) === locked)}<option value={locked}>As before</option>{/if}
    </select>
  </Row>
{/if}

{#if teams.length > 0 || draft.team}
  <Row title="Team" detail="The prorm team that it works in.">
    <select aria-label="Team" bind:value={draft.team}>
      <option value={null}>No team</option>
      {#each teams as { id, name } (id)}<option value={id}>{name}</option>{/each}
      {#if draft.team && !teams.some(({ id }) => id === draft.team)}<option value={draft.team}>As before</option>{/if}
    </select>
  </Row>
{/if}

<style>
  .more {
    display: flex;
    flex-wrap: wrap;
    padding: 2px 12px 2px 3px;
  }
  .end {
    display: flex;
    align-items: center;
    gap: 8px;
    min-height: 32px;
    margin-left: auto;
  }
</style>
