<!-- @component Asking before an undo. It stays up to say why, if the undo can't be done. -->
<script lang="ts">
  import type { HistoryItem } from "../../bindings/HistoryItem";
  import { Action } from "../../shared/action.svelte";
  import { owner } from "../commands";
  import Dialog from "../parts/Dialog.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Progress from "../parts/Progress.svelte";

  const { item, done, close }: { item: HistoryItem; done: () => Promise<void>; close: () => void } = $props();

  const action = new Action();

  async function undo(): Promise<void> {
    await owner.undoChange(item.id);
    await done();
    close();
  }
</script>

<Dialog title="Undo this change?" detail={item.sentence} busy={action.busy} {close}>
  {#if action.problem}
    <ProblemNotice problem={action.problem} />
  {:else if item.tool === "db_delete_database"}
    <p class="small">The database comes back, and the AI apps that had it can reach it again.</p>
  {:else}
    <p class="small">
      Deleted rows come back, changed rows get their old values, and added rows are deleted. If any has changed since,
      Keylend tells you and leaves them all alone.
    </p>
  {/if}
  {#snippet leading()}
    {#if action.busy}<Progress label="Undoing…" />{/if}
  {/snippet}
  {#snippet buttons()}
    <button type="button" class="primary" disabled={action.busy} onclick={() => action.run(undo)}>
      {action.problem ? "Try again" : "Undo change"}
    </button>
  {/snippet}
</Dialog>
