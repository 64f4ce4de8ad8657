<!-- @component What covers any page while files are added: the hint to drop, progress, and why some were refused. -->
<script lang="ts">
  import { onMount } from "svelte";
  import Icon from "../../shared/Icon.svelte";
  import DefectsDialog from "../entities/DefectsDialog.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Notice from "../parts/Notice.svelte";
  import { intake } from "./intake.svelte";
  import Meter from "./Meter.svelte";

  onMount(() => intake.start());

  const { refusals, unloaded, jobs } = $derived(intake);
</script>

{#if intake.isDragging}
  <div class="hint" role="status">
    <Icon name="sheet" size={48} />
    <strong>Drop to add to Keylend</strong>
    <p>Spreadsheets, a folder of documents, or definition files. They stay where they are.</p>
  </div>
{/if}

{#if jobs.headway}
  <Dialog title="Adding your data" detail="A large file can take a while." cancel={() => jobs.stop()} close={() => {}}>
    <Meter headway={jobs.headway} />
  </Dialog>
{:else if refusals.length > 0}
  <Dialog
    title={refusals.length === 1 ? "That couldn't be added" : `${refusals.length} couldn't be added`}
    detail="Your files were not changed."
    dismissal="Close"
    close={() => (intake.refusals = [])}
  >
    {#each refusals as refusal, index (index)}<Notice tone="caution" urgent title={refusal} />{/each}
  </Dialog>
{:else if unloaded}
  <DefectsDialog {...unloaded} retry={() => intake.retry()} close={() => (intake.unloaded = null)} />
{/if}

<style>
  .hint {
    display: grid;
    position: fixed;
    z-index: 2;
    inset: 8px;
    place-content: center;
    justify-items: center;
    gap: 8px;
    border: 2px dashed var(--accent);
    border-radius: 14px;
    background: var(--accent-tint);
    color: var(--accent);
    pointer-events: none;
  }
  strong {
    font-size: 20px;
  }
  p {
    color: var(--text);
  }
</style>
