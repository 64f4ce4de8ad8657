<!-- @component A source of entities in the data picker. -->
<script lang="ts">
  import type { EntitiesView } from "../../bindings/EntitiesView";
  import { watchLatest } from "../../shared/latest.svelte";
  import type { Draft } from "../connect/draft.svelte";
  import ToolsChoice from "../connect/ToolsChoice.svelte";
  import { model } from "../model.svelte";
  import { recordsOf } from "./describe";
  import { readTools } from "./tools";

  const { source, draft }: { source: EntitiesView; draft: Draft } = $props();

  const name = $derived(source.name);
  const tools = watchLatest(() => {
    void model.revision;
    return draft.sources.includes(name) ? () => readTools(name) : null;
  });
</script>

<ToolsChoice
  {source}
  {draft}
  detail={recordsOf(source)}
  tools={tools.value ?? []}
  meanings={{ changes: "Asks you first, or when its rules want a person." }}
/>
