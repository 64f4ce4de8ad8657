<!-- @component The tables and columns of one database that an access is held to. -->
<script lang="ts">
  import type { Shown } from "../../bindings/Shown";
  import { reveal } from "../../shared/reveal";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import { columnsOf } from "./ticks";

  const SHOWN_AT_FIRST = 5;

  const { title, shown }: { title: string; shown: Shown } = $props();

  let unfolded = $state(false);
  const tables = $derived(Object.entries(shown));
  const drawn = $derived(unfolded ? tables : tables.slice(0, SHOWN_AT_FIRST));
</script>

<Group title="What it can see of {title}">
  {#each drawn as [table, columns] (table)}
    <Row compact title={reveal(table)} detail={columnsOf(columns)} />
  {:else}
    <Row compact title="No tables" />
  {/each}
  {#if drawn.length < tables.length}
    <div>
      <button class="quiet" onclick={() => (unfolded = true)}>Show all {tables.length.toLocaleString("en")}</button>
    </div>
  {/if}
</Group>

<style>
  div {
    padding: 2px 4px;
  }
</style>
