<!-- @component One record: how it stands, and every step that it has taken. -->
<script lang="ts">
  import type { EntitiesView } from "../../bindings/EntitiesView";
  import FieldChanges from "../../shared/FieldChanges.svelte";
  import { watchLatest } from "../../shared/latest.svelte";
  import { reveal } from "../../shared/reveal";
  import StateChange from "../../shared/StateChange.svelte";
  import { capitalised } from "../../shared/words";
  import { model } from "../model.svelte";
  import Group from "../parts/Group.svelte";
  import Page from "../parts/Page.svelte";
  import { readHistory, type Browsing } from "./browsing.svelte";
  import { spaced } from "./describe";
  import Step from "./Step.svelte";

  interface Props {
    source: EntitiesView;
    entity: string;
    id: string;
    browsing: Browsing;
  }
  const { source, entity, id, browsing }: Props = $props();

  const name = $derived(source.name);
  let pages = $state(1);
  const reading = watchLatest(() => {
    void model.revision;
    const wanted = pages;
    return () => readHistory(name, entity, id, wanted);
  });
  const { value: record, problem } = $derived(reading);
  const version = $derived(record && record.version > 1 ? `, under version ${record.version} of its rules` : "");
</script>

<Page title={reveal(id)} subtitle="{capitalised(spaced(entity))} in {source.title}{version}" {problem}>
  {#snippet aside()}
    {#if record}<StateChange to={reveal(spaced(record.state))} />{/if}
  {/snippet}

  {#if record}
    {#if record.fields.length > 0}<Group title="As it is now"><FieldChanges fields={record.fields} /></Group>{/if}
    <Group title="Its history, newest first">
      {#each record.steps as step (step.revision)}<Step {step} />{/each}
    </Group>
    {#if record.next !== null}<button class="earlier" onclick={() => (pages += 1)}>Show earlier</button>{/if}
  {/if}

  {#snippet footer()}
    <button class="leading" onclick={() => model.go({ page: "entities", name, browsing })}>Back to records</button>
  {/snippet}
</Page>

<style>
  .earlier {
    justify-self: center;
  }
</style>
