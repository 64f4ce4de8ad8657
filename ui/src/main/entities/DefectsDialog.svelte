<!-- @component Why definitions weren't loaded. It stays up while they are mended in another program. -->
<script lang="ts">
  import type { Problem } from "../../bindings/Problem";
  import OutsideText from "../../shared/OutsideText.svelte";
  import { capitalised, counted } from "../../shared/words";
  import Dialog from "../parts/Dialog.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";

  interface Props {
    problem: Problem;
    /** How often the same files have been tried again. */
    retries: number;
    retry: () => void;
    close: () => void;
  }
  const { problem, retries, retry, close }: Props = $props();

  const defects = $derived(problem.kind === "defects" ? problem.defects : []);
  const files = $derived([...new Set(defects.map(({ file }) => file))]);
  const still = $derived(retries > 0 ? "still " : "");
</script>

<Dialog
  title={defects.length > 0
    ? `The definition ${still}has ${counted(defects.length, "problem")}`
    : `The definition ${still}can't be loaded`}
  detail="Nothing was changed.{defects.length > 0 ? ' Once the file is mended and saved, try again.' : ''}"
  dismissal="Close"
  submit={retry}
  {close}
>
  {#each files as file (file)}
    <Group>
      <h3><OutsideText text={file} /></h3>
      {#each defects.filter((defect) => defect.file === file) as { line, path, message }, index (index)}
        <div class="small selectable">
          <strong>Line {line}</strong>
          <p><OutsideText text={capitalised(message)} /></p>
          {#if path}<p class="code muted"><OutsideText text={path} /></p>{/if}
        </div>
      {/each}
    </Group>
  {:else}
    <Notice tone="caution" urgent title={problem.message} />
  {/each}
  {#snippet leading()}
    <span class="small muted" role="status">{retries > 0 ? `Tried ${retries + 1} times` : ""}</span>
  {/snippet}
  {#snippet buttons()}<button class="primary">Try again</button>{/snippet}
</Dialog>

<style>
  h3 {
    padding: 6px 12px;
    background: var(--well);
    font-size: 13px;
    font-weight: 600;
  }
  div {
    display: grid;
    grid-template-columns: minmax(56px, max-content) minmax(0, 1fr);
    gap: 0 12px;
    padding: 6px 12px;
  }
  strong {
    color: var(--caution);
  }
  p {
    grid-column: 2;
  }
</style>
