<!-- @component A database's name and description. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { SourceView } from "../../bindings/SourceView";
  import { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";

  const { source, close }: { source: SourceView; close: () => void } = $props();

  const before = untrack(() => ({ ...source, description: source.description ?? "" }));
  const action = new Action();
  let name = $state(before.name);
  let description = $state(before.description);

  const ifChanged = (now: string, was: string): string | null => (now.trim() === was ? null : now.trim());

  async function save(): Promise<void> {
    const changes = [ifChanged(name, before.name), ifChanged(description, before.description)] as const;
    const saved = await model.after(owner.updateDatabase(before.name, ...changes));
    model.go({ page: "database", name: saved.name }, { title: "Saved" });
  }
</script>

<Dialog
  title="Name and description"
  detail="AI apps that can reach {before.title} see both, and keep their access."
  submit={() => action.run(save)}
  busy={action.busy}
  {close}
>
  <label class="stacked small">
    <strong>Name</strong>
    <input type="text" spellcheck="false" bind:value={name} />
  </label>
  <label class="stacked small">
    <strong>Description</strong>
    <input type="text" placeholder="What it holds, and what it is for" bind:value={description} />
  </label>
  {#if action.problem}<ProblemNotice problem={action.problem} />{/if}
  {#snippet buttons()}<button class="primary" disabled={action.busy || name.trim() === ""}>Save</button>{/snippet}
</Dialog>
