<script lang="ts">
  import type { BinItem } from "../../bindings/BinItem";
  import { Action } from "../../shared/action.svelte";
  import { counted } from "../../shared/words";
  import { owner } from "../commands";
  import { momentOf } from "../dates";
  import { model } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Empty from "../parts/Empty.svelte";
  import Group from "../parts/Group.svelte";
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";
  import Tile from "../parts/Tile.svelte";
  import { watchBin } from "./bin.svelte";
  import { sizeOf } from "./describe";

  const action = new Action();
  const bin = watchBin();
  let erasing: BinItem | null = $state.raw(null);

  function detailOf({ removedAt, file, bytes, place, backups }: BinItem): string {
    const facts = [
      removedAt && `Removed ${momentOf(removedAt)}.`,
      bytes !== null && `${sizeOf(bytes)}.`,
      backups > 0 && `${counted(backups, "backup")}.`,
    ];
    return facts.filter(Boolean).join(" ") + (file ? "" : `\nOnly disconnected from ${place}`);
  }

  function lossOf({ file, backups, spreadsheet }: BinItem): string {
    if (spreadsheet) return `Keylend forgets it, and your corrections to it. Your ${spreadsheet} stays where it is.`;
    const copies = counted(backups, "backup");
    if (file) return `Its data${backups > 0 ? ` and its ${copies}` : ""} will be erased. This can't be undone.`;
    const erased = backups > 0 ? `, and erases its ${copies} for good` : "";
    return `Keylend forgets it${erased}. The database itself stays where it is.`;
  }

  async function restore({ id }: BinItem): Promise<void> {
    const { name, title } = await model.after(owner.restoreFromBin(id));
    model.go({ page: "database", name }, { title: `${title} was restored` });
  }

  async function erase({ id, title, file }: BinItem): Promise<void> {
    await owner.deleteFromBin(id);
    await bin.load(owner.bin());
    model.news = { title: `${title} was ${file ? "deleted for good" : "forgotten"}` };
  }
</script>

<Page
  title="Bin"
  subtitle="Restoring something gives it back to the AI apps that had it, unless you have edited their access."
  problem={action.problem ?? bin.problem}
>
  {#if bin.value?.length}
    <Group>
      {#each bin.value as item (item.id)}
        {const verb = $derived(item.file ? "Delete" : "Forget")}
        <Row title={item.title} detail={detailOf(item)}>
          {#snippet leading()}<Tile icon={item.spreadsheet ? "sheet" : "data"} />{/snippet}
          <button aria-label="Restore {item.title}" onclick={() => action.run(() => restore(item))}>Restore</button>
          <button aria-label="{verb} {item.title}" onclick={() => (erasing = item)}>{verb}</button>
        </Row>
      {/each}
    </Group>
  {:else if bin.value}
    <Empty icon="bin" title="The bin is empty" detail="Data that you or an AI app remove waits here." />
  {/if}
  {#snippet footer()}<button onclick={() => model.go({ page: "data" })}>Back</button>{/snippet}
</Page>

{#if erasing}
  {const item = $derived(erasing)}
  <Confirm
    title={item.file ? `Delete ${item.title} for good?` : `Forget ${item.title}?`}
    detail={lossOf(item)}
    verb={item.file ? "Delete for good" : "Forget"}
    confirm={() => action.run(() => erase(item))}
    close={() => (erasing = null)}
  />
{/if}
