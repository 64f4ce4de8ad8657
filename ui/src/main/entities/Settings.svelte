<!-- @component Where a source's definitions and records are, and what Keylend fills in. -->
<script lang="ts">
  import type { EntitiesView } from "../../bindings/EntitiesView";
  import type { EntityView } from "../../bindings/EntityView";
  import type { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import Fold from "../parts/Fold.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import { intake } from "../sheets/intake.svelte";
  import FilledArguments from "./FilledArguments.svelte";

  const { source, views, action }: { source: EntitiesView; views: EntityView[]; action: Action } = $props();

  const { name, files, store } = $derived(source);
  const show = (path: string): void => void action.run(() => owner.showFile(path));
</script>

<Group title="Definition">
  {#each files as path (path)}
    {const file = $derived(path.split(/[\\/]/).at(-1) ?? path)}
    <Row title={file} detail={path}>
      <button aria-label="Show file {file}" onclick={() => show(path)}>Show file</button>
    </Row>
  {:else}
    <Row title="Keylend's sample" detail="Made-up expense claims, to try things out." />
  {/each}
  <div>
    <span class="small muted">Loading keeps your records.</span>
    {#if files.length > 0}<button onclick={() => intake.reload(name)}>Load again</button>{/if}
    <button onclick={() => intake.chooseDefinitions(name)}>Choose other files…</button>
  </div>
</Group>

<Group>
  <Row title="Its records are kept by Keylend" detail="In one file on this computer.">
    <button aria-label="Show file of records" onclick={() => show(store)}>Show file</button>
  </Row>
  <Fold title="Advanced: what Keylend fills in"><FilledArguments {source} {views} {action} /></Fold>
</Group>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 8px;
    padding: 8px 12px;
  }
  span {
    flex: 1 1 140px;
  }
</style>
