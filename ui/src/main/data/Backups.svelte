<script lang="ts">
  import { onDestroy, untrack } from "svelte";
  import type { BackupReason } from "../../bindings/BackupReason";
  import type { BackupView } from "../../bindings/BackupView";
  import type { SourceView } from "../../bindings/SourceView";
  import { Reading } from "../../shared/reading.svelte";
  import { capitalised } from "../../shared/words";
  import { owner } from "../commands";
  import { momentOf } from "../dates";
  import { model } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Group from "../parts/Group.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Progress from "../parts/Progress.svelte";
  import Row from "../parts/Row.svelte";
  import { copying } from "./copying.svelte";
  import { sizeOf } from "./describe";

  const REASONS: Record<BackupReason, string> = {
    owner: "Made by you",
    ai_app: "Made by an AI app",
    before_restore: "Made before a restore",
    damaged: "The damaged file that a restore replaced",
  };

  const { source }: { source: SourceView } = $props();

  const { name, title } = untrack(() => source);
  const reading = new Reading<BackupView[]>();
  const underWay = $derived(copying.underWay.get(name));
  const problem = $derived(copying.problems.get(name) ?? reading.problem);
  let asking: { to: "restore" | "delete"; backup: BackupView } | null = $state.raw(null);

  $effect(() => {
    void [model.revision, underWay];
    void reading.load(owner.backups(name));
  });
  onDestroy(() => copying.problems.delete(name));

  function backUp(): void {
    void copying.run(name, "Backing up…", async () => {
      const { path } = await owner.backUp(name);
      return { title: `${title} was backed up`, path };
    });
  }

  function restore({ id, at }: BackupView): void {
    void copying.run(name, "Restoring…", async () => {
      const { replaced } = await owner.restoreBackup(name, id);
      const detail = replaced ? "What it held until now is kept as the newest backup." : undefined;
      return { title: `${title} is back as it was ${momentOf(at)}`, detail };
    });
  }

  function erase({ id }: BackupView): void {
    void copying.run(name, "Deleting…", async () => {
      await owner.deleteBackup(name, id);
      return { title: "The backup was deleted" };
    });
  }
</script>

{#if problem}<ProblemNotice {problem} />{/if}

<Group title="Backups">
  <Row
    title={reading.value?.length === 0 ? "No backups yet" : "Make a backup"}
    detail="A whole copy, on this computer."
  >
    {#if underWay}<Progress label={underWay} />{/if}
    <button disabled={underWay !== undefined || source.missing} onclick={backUp}>Back up now</button>
  </Row>
  {#each reading.value ?? [] as backup (backup.id)}
    {const when = $derived(momentOf(backup.at))}
    <Row title={capitalised(when)} detail="{REASONS[backup.reason]}. {sizeOf(backup.bytes)}.">
      {#if backup.reason !== "damaged"}
        <button
          aria-label="Restore the backup from {when}"
          disabled={underWay !== undefined}
          onclick={() => (asking = { to: "restore", backup })}
        >
          Restore
        </button>
      {/if}
      <button
        aria-label="Delete the backup from {when}"
        disabled={underWay !== undefined}
        onclick={() => (asking = { to: "delete", backup })}
      >
        Delete
      </button>
    </Row>
  {/each}
</Group>

{#if asking}
  {const { to, backup } = $derived(asking)}
  {#if to === "restore"}
    <Confirm
      title="Put {title} back as it was {momentOf(backup.at)}?"
      detail={source.missing
        ? "Its file is missing, so Keylend makes it again from this backup."
        : "Everything in it is replaced. Keylend first backs up what it holds now, so you can return to that."}
      verb="Restore"
      confirm={() => restore(backup)}
      close={() => (asking = null)}
    />
  {:else}
    <Confirm
      title="Delete the backup from {momentOf(backup.at)}?"
      detail="This can't be undone. {title} itself stays as it is."
      verb="Delete backup"
      confirm={() => erase(backup)}
      close={() => (asking = null)}
    />
  {/if}
{/if}
