<!-- @component Saving the lines that are asked for as a file. -->
<script lang="ts">
  import type { ExportFormat } from "../../bindings/ExportFormat";
  import type { HistoryFilter } from "../../bindings/HistoryFilter";
  import { Action } from "../../shared/action.svelte";
  import { counted } from "../../shared/words";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Segments from "../parts/Segments.svelte";
  import { Jobs } from "../sheets/jobs.svelte";
  import Meter from "../sheets/Meter.svelte";
  import { isNarrowed } from "./pages";

  const FORMATS: { value: ExportFormat; title: string }[] = [
    { value: "csv", title: "Spreadsheet (CSV)" },
    { value: "json", title: "JSON" },
  ];

  const { filter, close }: { filter: HistoryFilter; close: () => void } = $props();

  let format: ExportFormat = $state("csv");
  const action = new Action();
  const jobs = new Jobs();
  const extent = $derived(isNarrowed(filter) ? "Only the lines that match your search and filters" : "All of History");

  function save(): Promise<void> {
    return jobs.run(async (onProgress) => {
      const saved = await owner.exportHistory(filter, format, onProgress);
      if (saved) model.news = { title: `Saved ${counted(saved.lines, "line")}`, detail: saved.path, path: saved.path };
      close();
    });
  }
</script>

<Dialog
  title="Export History"
  detail="{extent} will be saved. The file includes what AI apps asked for, so take care who sees it."
  submit={() => action.run(save)}
  cancel={action.busy ? () => jobs.stop() : undefined}
  {close}
>
  {#if action.problem}<ProblemNotice problem={action.problem} />{/if}
  {#if jobs.headway}
    <Meter doing="Saving" headway={jobs.headway} />
  {:else}
    <Segments label="Kind of file" options={FORMATS} bind:chosen={format} />
  {/if}
  {#snippet buttons()}<button class="primary" aria-disabled={action.busy}>Save…</button>{/snippet}
</Dialog>
