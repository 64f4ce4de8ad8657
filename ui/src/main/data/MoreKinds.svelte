<!-- @component On the Data page: the offer of documents and of entities, which need a word of explanation. -->
<script lang="ts">
  import type { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Glyph from "../parts/Glyph.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import { intake } from "../sheets/intake.svelte";

  const { action, hasData }: { action: Action; hasData: boolean } = $props();

  const hasSample = $derived(model.overview.entities.some(({ files }) => files.length === 0));

  async function addSample(): Promise<void> {
    const { name, title } = await model.after(owner.addSampleEntities());
    model.go({ page: "entities", name }, { title: `${title} was added` });
  }
</script>

<Group title={hasData ? "Add more" : undefined}>
  <Row title="Documents" detail="A folder of notes, as Markdown or text files.">
    {#snippet leading()}<Glyph icon="page" />{/snippet}
    <button onclick={() => intake.chooseDocuments()}>Add documents…</button>
  </Row>
  <Row title="Records that follow steps" detail="Such as refunds, with their rules.">
    {#snippet leading()}<Glyph icon="steps" />{/snippet}
    {#if !hasSample}
      <button class="quiet" disabled={action.busy} onclick={() => action.run(addSample)}>Try a sample</button>
    {/if}
    <button onclick={() => intake.chooseDefinitions(null)}>Add a definition…</button>
  </Row>
</Group>
